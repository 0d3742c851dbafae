from django import forms
from django.forms.renderers import TemplatesSetting

from glyphlab.models import Project


class Renderer(TemplatesSetting):
    field_template_name = "glyphlab/field.html"


class ProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "description"]
        widgets = {"description": forms.Textarea({"rows": 2})}
        help_texts = {"description": "Optional. What the material is, and what you want to learn from it."}
