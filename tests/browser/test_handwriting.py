"""From transcribed pages to a corrected transcription, in Chromium with real workers."""

from playwright.sync_api import expect

from tests.support import material, writing
from tests.support.browsers import inspect, press


def test_pause_continue_diagnose_and_correct(installation, tmp_path, new_page):
    (path := tmp_path / "letters.zip").write_bytes(material.zipped(writing.letters()))
    installation.report("import", path, "--project", "letters")
    with installation.serving() as address:
        page = new_page()
        page.goto(installation.sign_in_link)
        page.goto(f"{address}/projects/letters/")
        press(page, "Freeze a dataset")
        press(page, "Freeze the text")
        press(page, "Any recipe")
        page.select_option("#preset", "mdcc")
        expect(page.get_by_label("Learns from")).to_have_value("mdcc")
        small = {"Channels": 48, "Line height": 16, "Distortion": 0, "Dropout": 0, "Batch size": 2}
        small |= {"Learning rate": 0.01, "Epochs on lines first": 5, "Epochs": 5000}
        for label, value in small.items():
            page.get_by_label(label, exact=True).fill(str(value))
        page.get_by_label("Cell height").select_option("4")
        inspect(page, "handwriting-recipe")
        press(page, "Launch")
        expect(page.get_by_text("Belief propagation converged in")).to_be_visible(timeout=120_000)
        press(page, "Pause")
        done = int(page.get_by_text("Paused after epoch").inner_text().split()[3].rstrip(".")) - 5
        page.get_by_label("Epochs", exact=True).fill(str(done + 1))
        page.get_by_label("Muon rate").fill("0.01")
        inspect(page, "handwriting-paused")
        press(page, "Continue")
        expect(page.get_by_text("Character error rate (CER)")).to_be_visible(timeout=120_000)

        expect(page.locator("[data-live]")).to_have_count(0)
        press(page, "Why it fails")
        press(page, "Diagnose")
        expect(page.get_by_role("heading", name="Likely causes")).to_be_visible(timeout=120_000)
        inspect(page, "handwriting-questions")
        press(page, "Samples")
        press(page, "letter-7.png, line 1 to 3")
        inspect(page, "handwriting-sample")
        requests, pairs = [], page.locator(".pairs > div:visible")
        page.on("request", lambda request: request.resource_type != "image" and requests.append(request.url))
        expect(pairs).to_have_count(5)
        page.select_option("#order", "ghosting")
        page.get_by_label("Show the top").fill("3")
        expect(pairs).to_have_count(3)
        expect(page.locator(".histogram .shown")).to_have_count(3)
        every = sorted(float(pair.get_attribute("data-ghosting")) for pair in page.locator(".pairs > div").all())
        assert [float(pair.get_attribute("data-ghosting")) for pair in pairs.all()] == every[:-4:-1] and not requests
        page.locator("summary", has_text="Correct the transcription").click()
        lines = (box := page.get_by_label("What the image says")).input_value().splitlines()
        box.fill("\n".join(["set to oak", *lines[1:]]))
        press(page, "Correct the transcription")
        expect(page.get_by_text("is corrected")).to_be_visible()
        page.get_by_label("Too fine").check()
        press(page, "Save and see the tally")
        expect(page.locator(".tally")).to_contain_text("Too fine: 1")
    installation.report("export", "--project", "letters", "--format", "text", "--out", tmp_path / "text")
    assert next(tmp_path.glob("text/*letter-7*")).read_text().startswith("set to oak\n")
