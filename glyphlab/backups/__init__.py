"""A whole installation in one zip, which any later Glyphlab restores into either database and either file store.

manifest.json        the format's number, the migrations that the rows belong to, and what the zip holds
tables/TABLE.jsonl   a row on each line, as a list in the order of the manifest's columns
files/NAME           the file store
weights/NAME         the home's own pretrained weights
"""

from dataclasses import dataclass

from glyphlab.migrating import Migration

FORMAT = 1
MANIFEST, FILES, WEIGHTS = "manifest.json", "files/", "weights/"


@dataclass(frozen=True)
class TableEntry:
    columns: list[str]
    rows: int
    last_id: int | None  # the highest ever given, so that a deleted row's is not given again


@dataclass(frozen=True)
class Manifest:
    format: int
    version: str
    made_at: str
    migrations: list[Migration]
    tables: dict[str, TableEntry]
    files: int

    def summary(self) -> dict[str, int | str]:
        def rows(table: str) -> int:
            return self.tables[table].rows if table in self.tables else 0

        return {
            "made_at": self.made_at,
            "version": self.version,
            "projects": rows("glyphlab_project"),
            "judgments": rows("crowd_judgment"),
            "rows": sum(map(rows, self.tables)),
            "files": self.files,
        }

    def in_words(self) -> str:
        return "projects: {projects:,}, judgments: {judgments:,}, rows: {rows:,}, files: {files:,}".format(
            **self.summary()
        )


def table_name(table: str) -> str:
    return f"tables/{table}.jsonl"
