"""What a participant in a browser test can see with their eyes, and the test cannot: read from the database."""

import json
import sqlite3
from contextlib import closing

import psycopg
import shapely
from psycopg.types.string import TextLoader


def query(installation, sql, *parameters):
    """`sql` must suit both databases. Parameters are written `?`, and JSON comes back as text."""
    if url := installation.environment.get("DATABASE_URL"):
        with psycopg.connect(url, autocommit=True) as database:
            database.adapters.register_loader("jsonb", TextLoader)
            cursor = database.execute(sql.replace("?", "%s"), parameters or None)
            return cursor.fetchall() if cursor.description else []
    with closing(sqlite3.connect(installation.home / "glyphlab.sqlite3", timeout=30, isolation_level=None)) as database:
        return database.execute(sql, parameters).fetchall()


def item_in_hand(installation):
    """The newest participant's next item, as its data and the lease's secret."""
    sql = """
        SELECT data, secret FROM crowd_lease lease JOIN crowd_item item ON item.id = item_id
        WHERE participant_id = (SELECT MAX(id) FROM crowd_participant)
        AND lease.id NOT IN (SELECT lease_id FROM crowd_judgment) ORDER BY lease.id
    """
    return map(json.loads, query(installation, sql)[0])


def glyph_in_hand(installation, target=0):
    """Points round it, from the block's corner, and the block's width."""
    data, _ = item_in_hand(installation)
    sql = "SELECT geometry FROM annotation_outline WHERE glyph_id = ? ORDER BY id"
    region = shapely.from_wkt(query(installation, sql, data["targets"][target]["glyph"])[0][0])
    left, top, width, _ = data["box"]
    return [(x - left, y - top) for x, y in region.simplify(2.5).exterior.coords[:-1]], width


def last_answer(installation):
    """The newest judgment's answer, and its block's box."""
    sql = "SELECT answer, data FROM crowd_judgment JOIN crowd_item ON id = item_id ORDER BY created_at DESC"
    answer, data = map(json.loads, query(installation, sql)[0])
    return answer, data.get("box")
