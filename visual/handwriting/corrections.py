"""Correcting, in the project, the text that a frozen sample came from."""

from django.db import transaction

from annotation.text_lines import correct_line, describe_region
from glyphlab.errors import Refusal
from training.models import TextSample


def text_now(sample: TextSample) -> str | None:
    """As the project has it today. None if it has been removed there."""
    if not sample.region:
        return None
    lines = sample.region.lines.in_bulk(sample.lines)
    if len(lines) != len(sample.lines):
        return None
    return "\n".join(lines[pk].text for pk in sample.lines) if lines else sample.region.text


@transaction.atomic
def correct(sample: TextSample, text: str) -> None:
    """In the project. The frozen dataset keeps what it had."""
    if text_now(sample) is None or not sample.region:
        raise Refusal(f"{sample} has since been removed or rearranged. Correct it on its page.")
    if not sample.lines:
        return describe_region(sample.region, sample.region.kind, text)
    if len(texts := text.strip().splitlines()) != len(sample.lines):
        raise Refusal(f"The text needs as many lines as the image has, {len(sample.lines)}. It has {len(texts)}.")
    for pk, line in zip(sample.lines, texts, strict=True):
        correct_line(sample.region.lines.get(pk=pk), line)
    return None
