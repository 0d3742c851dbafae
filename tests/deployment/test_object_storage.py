"""A web server and workers that share no folder, with their files in SeaweedFS's S3 on loopback."""

import io
import json
import shutil
import subprocess
import zipfile

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from PIL import Image
from safetensors.numpy import load

from tests.support import material, stored
from tests.support.compose import Stack
from tests.support.waiting import free_port, listening, wait_for

KEYS = {"GLYPHLAB_S3_ACCESS_KEY": "tests", "GLYPHLAB_S3_SECRET_KEY": "for-the-file-store"}


@pytest.fixture
def bucket(tmp_path):
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not installed")
    access, secret = KEYS.values()
    identity = {"name": "tests", "credentials": [{"accessKey": access, "secretKey": secret}], "actions": ["Admin"]}
    (tmp_path / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    options = {
        **ports,
        **{"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false", "s3.port.iceberg": 0},
        **{"dir": ".", "s3.config": "s3.json", "filer.localSocket": "filer.sock", "s3.localSocket": "s3.sock"},
        **{"master.peers": "none", "master.volumeSizeLimitMB": 64, "volume.max": 40, "volume.minFreeSpace": "10MiB"},
    }
    command = ["weed", "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    with (
        (tmp_path / "weed.log").open("w") as log,
        subprocess.Popen(command, cwd=tmp_path, stdout=log, stderr=log) as server,
    ):
        try:
            wait_for(lambda: listening(ports["s3.port"]), 120)
            endpoint, config = f"http://127.0.0.1:{ports['s3.port']}", Config(proxies={}, defaults_mode="legacy")
            session = boto3.Session(access, secret, region_name="us-east-1")
            bucket = session.resource("s3", endpoint_url=endpoint, config=config).Bucket("scans")

            def takes_files():
                try:
                    return bucket.put_object(Key="1/another-programs.txt", Body=b"text" * 1000)
                except (BotoCoreError, ClientError):
                    return False

            bucket.create()
            wait_for(takes_files, 120)
            yield bucket
        finally:
            server.kill()


def test_a_study_from_upload_to_export(bucket, old_backup, tmp_path):
    facts, store = stored.facts(), f"{bucket.meta.client.meta.endpoint_url}/scans/glyphlab"
    variables = {"GLYPHLAB_PUBLIC_URL": "http://127.0.0.1", "GLYPHLAB_WEB_PROCESSES": "1", "GLYPHLAB_S3_URL": store}
    with Stack(variables | KEYS, volumes=False) as stack:
        stack.up("postgres", "redis")
        restored = stack.report("web", "restore", old_backup)
        stack.up()
        browser, home = stored.new_browser(), f"/projects/{facts['project']}/"
        browser.get(stack.report("web", "signin")["link"].replace("http://127.0.0.1", stack.address))

        def call(method, place, **options):
            headers = {"Authorization": f"Bearer {facts['token']}"}
            reply = stored.new_browser().request(
                method, f"{stack.address}/api/v1{home}{place}", headers=headers, **options
            )
            assert reply.ok, reply.text
            return reply.json()

        def result_of(job):
            ended = wait_for(lambda: not (now := call("GET", f"jobs/{job}/"))["active"] and now, 400)
            assert ended["state"] == "done", ended["message"]
            return ended["result"]

        def fetch(place):
            reply = browser.get(stack.address + home + place)
            assert reply.status_code == 200, place
            return io.BytesIO(reply.content)

        dataset = result_of(call("POST", "datasets/", json={"most_signs": 2})["id"])["dataset"]
        run = call("POST", f"datasets/{dataset}/runs/", json={"recipe": {"epochs": 3, "size": 32}})
        large = material.zipped({"large.jpg": material.image_bytes(Image.new("RGB", (4000, 3000), "tan"), "JPEG")})
        assert result_of(call("POST", "imports/", files={"file": ("set.zip", large)})["id"])["pages"] == 1
        page = max(page["id"] for page in call("GET", "pages/")["results"])
        assert Image.open(fetch(f"pages/{page}/tiles/0-7-5.jpg")).size == (416, 440)
        assert Image.open(fetch(f"pages/{page}/image/")).size == (4000, 3000)
        assert Image.open(fetch(f"datasets/{dataset}/samples/0.jpg")).format == "JPEG"

        export = call("POST", "exports/", json={"format": "coco"})["id"]
        assert result_of(export)["glyphs"]
        assert sum(name.endswith(".jpg") for name in zipfile.ZipFile(fetch(f"export/{export}.zip")).namelist()) == 2
        result_of(run["job"])
        assert load(fetch(f"runs/{run['id']}/model.safetensors").read())

        assert stack.report("trainer", "doctor")["healthy"]
        backup = stack.report("worker", "backup", tmp_path / "backup.zip")
        for service in ("web", "worker", "trainer"):
            assert not (stack.root / service / "data/media").exists()

        stack.services["web"]["environment"]["GLYPHLAB_S3_SECRET_KEY"] = "wrong"
        diagnosis = json.loads(stack.run("web", "glyphlab", "doctor", "--json").stdout)
        assert "SignatureDoesNotMatch" in diagnosis["storage"]["findings"][0]["text"]

    bucket.Object("glyphlab/1/pages").delete()  # as deleting a project does with each folder: its files must stay
    names = {entry.key.removeprefix("glyphlab/") for entry in bucket.objects.filter(Prefix="glyphlab/1/")}
    assert not {name for name in names if "/uploads/" in name or "/checkpoints/" in name}
    assert backup["files"] == len(names) > restored["files"] + 60
    assert {f"files/{name}" for name in names} < set(zipfile.ZipFile(tmp_path / "backup.zip").namelist())
