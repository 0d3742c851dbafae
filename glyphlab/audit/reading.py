from django.db.models import Q, QuerySet

from glyphlab.access import require_editor
from glyphlab.models import AuditEntry, Project, User


def trail_of(project: Project, user: User, search: str = "") -> QuerySet[AuditEntry]:
    """Newest first. It tells which items are test questions, so viewers do not get it."""
    require_editor(user, project, "the audit trail")
    return project.trail.filter(Q(who__icontains=search) | Q(what__icontains=search)).order_by("-pk")
