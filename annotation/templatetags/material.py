from typing import Any

from django import template

from glyphlab.templatetags.dashboard import counted

register = template.Library()


@register.filter
def amounts(report: dict[str, Any]) -> str:
    """What an import added, in words."""
    counts = [counted(report[f"{noun}s"], noun) for noun in ("page", "sign", "glyph")]
    rarer = {"regions": "text region", "lines": "line", "masks": "ink mask"}
    counts += [counted(report[key], noun) for key, noun in rarer.items() if report.get(key)]
    return f"{', '.join(counts[:-1])} and {counts[-1]}"
