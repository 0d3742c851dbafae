"""Declaring an endpoint: one function, the form that it takes, and the shape of what it gives."""

import inspect
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django import forms
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import generics, pagination, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from glyphlab.access import may_edit
from glyphlab.api.inputs import Fields, form_data, schema_of
from glyphlab.forms import require_valid
from glyphlab.jobs.queueing import send
from glyphlab.jobs.running import see_through
from glyphlab.jobs.steps import Step
from glyphlab.models import AuditEntry, Job, Project, User
from glyphlab.paging import KeysFirst
from glyphlab.projects import projects_of

F = TypeVar("F", bound=forms.BaseForm)
Handler = Callable[..., Any]
IN_PROJECT = "projects/{project}/"
FILE = "file"  # as `gives`, for a download

# For each name in a path, the rows that it may stand for. It gets the project and what the path has named before.
loaders: dict[str, Callable[..., Any]] = {}
_methods: dict[str, dict[str, Handler]] = defaultdict(dict)
_Error = inline_serializer("Error", {"detail": serializers.CharField()})
_PREFER = OpenApiParameter(
    "Prefer", str, OpenApiParameter.HEADER, enum=["respond-async"], description="Answer with a job if the work is large"
)


class Paging(pagination.PageNumberPagination):
    page_size, page_size_query_param, max_page_size = 100, "page_size", 1000
    django_paginator_class = KeysFirst


def shape(model: type[Model], names: str, name: str = "", **more: Any) -> Any:
    """A serializer of these of the model's fields."""
    meta = type("Meta", (), {"model": model, "fields": [*names.split(), *more]})
    return type(name or model.__name__, (serializers.ModelSerializer,), {"Meta": meta, **more})


JobShape = shape(Job, "id title state fraction message result created_at", active=serializers.BooleanField())


@dataclass
class Call:
    request: Request
    project: Project
    user: User
    fields: Fields

    def form(self, make: Callable[..., F], **defaults: Any) -> F:
        """`make` binds a form to data, and to files if it has a field for them. The form comes back valid."""
        blank = make(None)  # some forms add fields and initial values of their own as they are made
        data = form_data(self.request.data, {**self.fields, **blank.fields}, {**blank.initial, **defaults})
        form = make(data, self.request.FILES) if blank.is_multipart() else make(data)
        require_valid(form)
        return form

    def values(self, **defaults: Any) -> dict[str, Any]:
        return self.form(type("Form", (forms.Form,), dict(self.fields)), **defaults).cleaned_data

    def require_writing_token(self) -> None:
        """For what even a viewer may change. A token that may only read must not make one that may do more."""
        if self.request.auth.read_only:
            raise PermissionDenied("This token may only read.")

    @property
    def would_rather_poll(self) -> bool:
        return "respond-async" in self.request.headers.get("Prefer", "")

    def take(self, step: Step, answer: Callable[[dict[str, Any]], Any] = lambda result: None) -> Any:
        """`answer` makes the reply from the step's result. A caller who would rather poll gets a large one's job."""
        if step.large and self.would_rather_poll:
            return Response(JobShape(step.queue(self.user, AuditEntry.Way.API)).data, 202)
        return answer(step.run())

    def query(self, name: str) -> str:
        return self.request.query_params.get(name, "").replace("\0", "")[:200]


def endpoint(
    route: str,
    takes: Any = None,
    gives: Any = None,
    filters: str = "",
    for_viewers: bool = False,
    many: bool = False,
    or_job: bool = False,
) -> Callable[[Handler], Handler]:
    """`route` is a method and a path within a project, or from the API's root if it starts with a slash.

    `takes` is a form or its fields. A Job that the function returns is sent to a worker, and `many` rows are paged.
    `or_job` is for one that uses `Call.take`.
    """
    method, _, place = route.partition(" ")
    fields = dict(getattr(takes, "base_fields", takes) or {})

    def register(handler: Handler) -> Handler:
        def respond(view: generics.GenericAPIView, request: Request, **keys: Any) -> HttpResponseBase:
            call = _authorised(request, keys.pop("project", None), fields, changes=method != "GET" and not for_viewers)
            for name, key in keys.items():
                keys[name] = get_object_or_404(loaders[name](call.project, keys), pk=key) if name in loaders else key
            began = timezone.now()
            result = handler(call, **keys)
            if method != "GET" and not call.would_rather_poll:  # the script's next call must find the change complete
                see_through(call.project.jobs.filter(function__in=Job.MUST_FINISH, created_at__gte=began))
            if isinstance(result, HttpResponseBase):
                return result
            if many:
                rows = result.order_by("pk") if isinstance(result, QuerySet) and not result.ordered else result
                return view.get_paginated_response(gives(view.paginate_queryset(rows), many=True).data)
            if status == 202:
                send(result)
            return Response(result if gives in (None, dict) else gives(result).data, status)

        status = 204 if gives is None else 202 if gives is JobShape and method == "POST" else 200
        with_files = any(isinstance(field, forms.FileField) for field in fields.values())
        media = ["multipart/form-data"] * with_files + ["application/json"]
        answer = {dict: OpenApiTypes.OBJECT, FILE: OpenApiTypes.BINARY}.get(gives, gives(many=True) if many else gives)
        summary, _, description = inspect.cleandoc(handler.__doc__ or "").partition("\n")
        full = place[1:] if place.startswith("/") else IN_PROJECT + place
        _methods[full][method.lower()] = extend_schema(
            operation_id=handler.__name__,
            summary=summary or handler.__name__.replace("_", " ").capitalize(),
            description=description,
            tags=[re.split("[/.]", place.lstrip("/"))[0] or "projects"],
            parameters=[OpenApiParameter(name, str) for name in filters.split()] + [_PREFER] * or_job,
            request=dict.fromkeys(media, schema_of(fields, method == "PATCH")) if fields else None,
            responses={(status, "*/*") if gives == FILE else status: answer}
            | ({202: JobShape} if or_job else {})
            | dict.fromkeys([400, 401, 403, 404] + [409] * ("confirm" in filters), _Error),
        )(respond)
        return handler

    return register


def _authorised(request: Request, slug: str | None, fields: Fields, changes: bool) -> Call:
    """To a token, no project exists but its own, and that only while its holder belongs to it."""
    own = projects_of(request.user).filter(pk=request.auth.project_id)
    project = get_object_or_404(own if slug is None else own.filter(slug=slug.replace("\0", " ")))
    if changes and (request.auth.read_only or not may_edit(request.user, project)):
        raise PermissionDenied("This token may read the project, but not change it.")
    return Call(request, project, request.user, fields)


def routes() -> list[URLPattern]:
    def view_of(methods: dict[str, Handler]) -> Any:
        return type("Endpoint", (generics.GenericAPIView,), {"pagination_class": Paging, **methods})

    def converter(found: re.Match[str]) -> str:
        return f"<{'str' if found[1] in ('project', 'name') else 'int'}:{found[1]}>"

    return [
        path(
            re.sub(r"\{(\w+)\}", converter, place),
            view_of(methods).as_view(),
        )
        for place, methods in _methods.items()
    ]
