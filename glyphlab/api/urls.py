from importlib import import_module

from django.conf import settings
from django.urls import path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView

from glyphlab.api.endpoints import routes

for module in ["glyphlab.api.projects", *(f"{app}.api" for app in settings.GLYPHLAB_APPS[1:])]:
    import_module(module)

urlpatterns = [
    path("", TemplateView.as_view(template_name="glyphlab/api.html"), name="api-docs"),
    path("openapi.json", SpectacularJSONAPIView.as_view(authentication_classes=[]), name="api-schema"),
    *routes(),
]
