from django.http import HttpResponse
from django.shortcuts import render

from glyphlab.access import MemberRequest, project_view
from glyphlab.audit.reading import trail_of
from glyphlab.models import Project
from glyphlab.paging import page_of, search_term


@project_view
def trail(request: MemberRequest, project: Project) -> HttpResponse:
    entries = page_of(request, trail_of(project, request.user, search_term(request)), 50)
    return render(request, "glyphlab/trail.html", {"entries": entries})
