from django.http import HttpResponse
from django.shortcuts import render

from glyphlab.access import MemberRequest, project_view
from glyphlab.models import Project
from training.previews import PreviewForm, enhanced_picture

_MOST_LISTED = 300


@project_view
def preview(request: MemberRequest, project: Project) -> HttpResponse:
    pages = list(project.pages.order_by("pk").values_list("pk", "name")[:_MOST_LISTED])
    form = PreviewForm(request.GET, pages[0][0] if pages else None)
    form.fields["page"].widget.choices = pages
    return render(request, "training/enhance.html", {"form": form, "pages": pages})


@project_view
def image(request: MemberRequest, project: Project) -> HttpResponse:
    return enhanced_picture(project, request.GET)
