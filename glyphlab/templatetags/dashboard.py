"""Small helpers that every template may use."""

from django import template
from django.urls import reverse

from glyphlab.access import MemberRequest
from glyphlab.stages import stages

register = template.Library()


@register.simple_tag
def project_menu(request: MemberRequest, section: str = "") -> list[tuple[str, str, bool, str]]:
    """Label, address, whether it is current, and app. A page outside a menu entry's address names it as `section`."""
    entries = {"Overview": "project"} | {k: v for stage in stages for k, v in stage.menu.items()}
    entries |= {"Jobs": "jobs", "Members and API": "members"}
    if request.edits:
        entries |= {"Audit trail": "trail", "Rename or delete": "project-settings"}
    urls = {name: reverse(name, args=[request.project.slug]) for name in entries.values()}
    here = request.get_full_path()
    current = urls.get(section) or max((url for url in urls.values() if here.startswith(url)), key=len, default="")
    return [(label, urls[name], urls[name] == current, name.rpartition(":")[0]) for label, name in entries.items()]


@register.filter
def percent(fraction: float | None, digits: int = 0) -> str:
    return f"{fraction * 100:.{digits}f}\N{NO-BREAK SPACE}%" if isinstance(fraction, int | float) else "–"


@register.filter
def decimal(number: float | None, digits: int = 2) -> str:
    return f"{number:.{digits}f}" if isinstance(number, int | float) else "–"


@register.filter
def duration(seconds: float | None) -> str:
    if not isinstance(seconds, int | float):
        return "–"
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


@register.filter
def p_value(p: float | None) -> str:
    if not isinstance(p, int | float):
        return "–"
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


@register.filter
def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
