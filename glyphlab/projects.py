"""Making and finding projects."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from glyphlab.errors import Refusal
from glyphlab.models import Membership, Project, User


@transaction.atomic
def create_project(
    name: str, owner: User, *, description: str = "", synthetic: bool = False, rehearsal: bool = False
) -> Project:
    if not 0 < len(name.strip()) <= 100:
        raise Refusal("A project's name has 1 to 100 characters.")
    stem = slugify(name, allow_unicode=True)[:100] or "project"
    slug, number = stem, 1
    while Project.objects.filter(slug=slug).exists():
        number += 1
        slug = f"{stem}-{number}"
    project = Project.objects.create(
        name=name.strip(), slug=slug, description=description, synthetic=synthetic, rehearsal=rehearsal
    )
    Membership.objects.create(project=project, user=owner, role=Membership.Role.OWNER)
    return project


def find_project(name: str) -> Project | None:
    """The project that a command means: by the short name in its address, else by its name."""
    matches = list(Project.objects.filter(slug=name)) or list(Project.objects.filter(name=name.strip()))
    if len(matches) > 1:
        raise Refusal(f"Several projects are named “{name}”. Use one of: {', '.join(p.slug for p in matches)}.")
    return matches[0] if matches else None


def existing_project(name: str) -> Project:
    if project := find_project(name):
        return project
    known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True)[:20])
    hint = f"Projects: {known}." if known else "`glyphlab import` makes one."
    raise Refusal(f"There is no project “{name}”. {hint}")


def projects_of(user: User) -> QuerySet[Project]:
    return Project.objects.all() if user.is_superuser else Project.objects.filter(memberships__user=user)
