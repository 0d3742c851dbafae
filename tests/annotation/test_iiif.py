"""IIIF imports, against mocks that the tests start on this machine."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from annotation import fetching
from annotation.formats.reading import read_collection
from annotation.formats.sources import Source
from tests.support.material import image_bytes, noise, run_queued


@pytest.fixture
def new_mock():
    """`replies` maps a path to bytes, or to a list of (status, headers, body) that is served in turn."""
    servers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            reply = self.server.replies.get(self.path, [(404, {}, b"")])
            status, headers, body = (200, {}, reply) if isinstance(reply, bytes) else reply[0]
            if isinstance(reply, list) and len(reply) > 1:
                reply.pop(0)
            time.sleep(self.server.delay)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    def start():
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.asked, server.replies, server.delay, server.url = [], {}, 0, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def library(new_mock, settings):
    mock = new_mock()
    settings.IIIF_PRIVATE_HOSTS = [f"127.0.0.1:{mock.server_port}"]
    return mock


@pytest.fixture
def ask(researcher, project):
    def post(address, **fields):
        researcher.post(f"/projects/{project.slug}/import/", {"address": address, **fields})
        return run_queued()

    return post


def manifest(url, version):
    if version == 2:
        canvases = [
            {"@id": f"{url}/c{n}", "label": f"{n}r", "width": 48, "height": 40}
            | {"images": [{"resource": {"@id": f"{url}/{n}.png", "service": {"@id": f"{url}/s{n}"}}}]}
            for n in (1, 2, 3)
        ]
        about = {"label": "MS 1", "license": "CC0", "attribution": "<b>A &amp; B</b>"}
        return {"@id": url, "@type": "sc:Manifest", **about, "sequences": [{"canvases": canvases}]}
    canvases = [
        {"id": f"{url}/c{n}", "label": {"none": [f"{n}r"]}, "width": 48, "height": 40}
        | {"items": [{"items": [{"body": {"id": f"{url}/{n}.png", "type": "Image"}}]}]}
        for n in (1, 2, 3)
    ]
    about = {"label": {"en": ["MS 1"]}, "rights": "CC0", "requiredStatement": {"value": {"de": ["A & B"]}}}
    return {"id": url, "type": "Manifest", **about, "items": canvases}


@pytest.mark.parametrize("version", [2, 3])
def test_chosen_canvases_come_with_their_rights_and_go_back_as_annotations(
    library, ask, researcher, project, take, version
):
    library.replies = {f"/{n}.png": image_bytes(noise(n)) for n in (1, 2)}
    library.replies["/m"] = [(429, {"Retry-After": "0"}, b""), (302, {"Location": "/moved"}, b"")]
    library.replies["/moved"] = json.dumps(manifest(library.url, version)).encode()
    check = ask(f"{library.url}/m", check="true")
    assert library.asked == ["/m", "/m", "/moved"]
    researcher.post(f"/projects/{project.slug}/import/{check.pk}/", {"canvas": [2, 3]})
    assert "3.png answered 404" in run_queued().result["problems"][0]
    assert project.pages.values_list("shelfmark", "folio", "rights", "credit").get() == ("MS 1", "2r", "CC0", "A & B")
    assert ask(f"{library.url}/m", canvases="2").result["pages"] == 0
    assert (library.asked.count("/1.png"), library.asked.count("/2.png")) == (0, 1)

    cut = {"action": "save", "box": "[2, 3, 10, 10]", "text": "T1"}
    researcher.post(f"/projects/{project.slug}/pages/{project.pages.get().pk}/glyphs/", cut)
    [annotation] = json.loads(take("web-annotations")["annotations/1.json"])["items"]
    assert (annotation["target"]["source"]["id"], annotation["body"][0]["value"]) == (f"{library.url}/c2", "T1")
    assert annotation["target"]["selector"][0]["value"] == "xywh=4,6,20,20"  # the canvas is twice the image


def test_private_addresses_and_other_schemes_are_refused_after_redirects_too(library, new_mock, ask, tmp_path):
    other = new_mock()
    (tmp_path / "m.json").write_text(json.dumps(manifest(other.url, 3)))
    causes = {other.url: "private address", f"ftp://127.0.0.1:{other.server_port}/": "only http"}
    for address, cause in (causes | {(tmp_path / "m.json").as_uri(): "only http"}).items():
        library.replies["/m"] = [(302, {"Location": address}, b"")]
        assert cause in ask(address).message
        assert cause in ask(f"{library.url}/m").message
    library.replies["/m"] = (tmp_path / "m.json").read_bytes()
    assert "private address" in ask(f"{library.url}/m").message
    assert other.asked == []


def test_fetching_has_limits(library, ask, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_MANIFEST_BYTES", 1000)
    library.replies = {"/large": bytes(2000), "/loop": [(302, {"Location": "/loop"}, b"")]}
    assert "which is the limit" in ask(f"{library.url}/large").message
    assert "redirects more than" in ask(f"{library.url}/loop").message
    monkeypatch.setattr(fetching, "SILENT_SECONDS", 0.05)
    monkeypatch.setattr(fetching, "RETRIES", fetching.RETRIES.new(backoff_factor=0))
    library.delay = 0.2
    assert "did not answer in time" in ask(f"{library.url}/large").message


def painted(*paintings, **about):
    canvas = {"id": "c", "label": "NP", "width": "48.0", "height": 40, "items": [{"items": list(paintings)}]}
    return {"id": "m", "type": "Manifest", "label": "MS 1", "items": [canvas]} | about


def parsed(content):
    return read_collection(Source({"m.json": json.dumps(content).encode}, "m.json"))


SERVICE = {"id": "s", "type": "ImageService3"}
SERVED = {"id": "s/full/200,/0/default.jpg", "type": "Image", "service": [SERVICE]}
BOTH = ("s/full/max/0/default.jpg", SERVED["id"])
CUT = "s/1,2,30,40/200,/90/default.jpg"


@pytest.mark.parametrize(
    ("body", "addresses"),
    [
        (SERVED | {"service": [{"id": "login", "type": "AuthCookieService1"}, {"physicalScale": 1}, SERVICE]}, BOTH),
        (SERVED | {"type": "dctypes:image"}, BOTH),
        ({"type": "Choice", "items": ["rdf:nil", SERVED, {"id": "x-ray"}]}, BOTH),
        ({"service": "s/info.json"}, ("s/full/full/0/default.jpg", "s/full/max/0/default.jpg")),
        (SERVED | {"id": CUT}, ("s/1,2,30,40/max/90/default.jpg", CUT)),
        ({"source": SERVED, "selector": {"region": "1,2,30,40", "rotation": 90}}, ("s/1,2,30,40/max/90/default.jpg",)),
        ({"type": "SpecificResource", "source": "1.jpg"}, ("1.jpg",)),
    ],
)
def test_the_image_that_a_canvas_shows(body, addresses):
    detail = {"body": {"id": "detail.jpg"}, "target": "c#xywh=5,5,10,10"}
    assert parsed(painted(detail, {"body": body})).pages[0].addresses == addresses


def test_terms_from_metadata_and_leaves_of_one_label():
    facts = {"Shelfmark": "", "Call number:": "Gr. 7", "Conditions of use": "CC BY"}
    metadata = [{"label": label, "value": value} for label, value in facts.items()]
    content = painted({"body": SERVED}, metadata=metadata, requiredStatement=[{"value": "A library"}])
    content["items"].append(content["items"][0] | {"annotations": [{"id": "transcription"}]})
    collection = parsed(content)
    assert [page.file for page in collection.pages] == ["MS 1, NP", "MS 1, NP (canvas 2)"]
    assert collection.pages[0].citation == {
        "shelfmark": "Gr. 7",
        "rights": "CC BY",
        "credit": "A library",
        "folio": "NP",
    }
    assert "1 values of “annotations”" in collection.notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"@type": "sc:Manifest", "sequences": []}, "without canvases"),
        ({"@type": "sc:Collection", "collections": [{"@id": "a"}], "members": [{"@id": "a"}]}, "1 members, such as a"),
        (painted({"body": {"id": "fish.glb", "type": "Model"}}), "it has no image"),
    ],
)
def test_manifests_without_pages_name_the_cause(content, cause):
    assert cause in parsed(content).problems[0]


def test_an_error_page_is_no_image_and_two_manifests_may_share_canvas_ids(library, ask, project):
    library.replies["/s/full/max/0/default.jpg"] = b"\n<html>Too large</html>"
    for number in (1, 2):
        body = {"id": f"{library.url}/{number}.png", "service": SERVICE | {"id": f"{library.url}/s"}}
        library.replies[f"/{number}.png"] = image_bytes(noise(number))
        library.replies["/m"] = json.dumps(painted({"body": body}, id=f"m{number}")).encode()
        assert ask(f"{library.url}/m").result["problems"] == []
    assert project.pages.count() == 2
