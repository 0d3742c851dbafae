"""Transcriptions as plain text: a UTF-8 file for each page, a line for each line, an empty one between regions."""

from pathlib import Path

from annotation.formats.exports import Export


def write(export: Export, folder: Path) -> None:
    for page in export.pages(keeps_text=True):
        paragraphs = []
        for region in page.texts:
            lines = [line.text for line in region.lines if line.text]
            if untranscribed := len(region.lines) - len(lines):
                export.left_out["lines that have no text yet"] += untranscribed
            if paragraph := "\n".join(lines) or region.text:
                paragraphs.append(paragraph + "\n")
        if paragraphs:
            (folder / page.file).with_suffix(".txt").write_bytes("\n".join(paragraphs).encode())
    if export.synthetic and any(folder.iterdir()):
        (folder / "ABOUT").write_bytes(export.description.encode())
