from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.forms.renderers import TemplatesSetting

from glyphlab.errors import Refusal
from glyphlab.models import Membership, Project, User


def require_valid(form: forms.BaseForm) -> None:
    if not form.is_valid():
        named = (("" if name == "__all__" else f"{name}: ") + str(errors[0]) for name, errors in form.errors.items())
        raise Refusal(" ".join(named))


def remember_opening(form: forms.BaseForm) -> None:
    """Has its page send back the values that it was opened with, for `keep_untouched`."""
    for field in form.fields.values():
        field.show_hidden_initial = True


def keep_untouched(form: forms.BaseForm) -> None:
    """What its sender left alone stays as it is now, so that an old page undoes nobody's change."""
    for field in form:
        if field.html_initial_name in form.data and field.name not in form.changed_data:
            form.cleaned_data[field.name] = field.initial


def whole(label: str, least: int, most: int, help_text: str = "", required: bool = True) -> forms.Field:
    return forms.IntegerField(label=label, min_value=least, max_value=most, help_text=help_text, required=required)


class SectionedForm(forms.Form):
    SECTIONS: dict[str, str]  # by the field that each begins with

    def sections(self) -> dict[str, list[forms.BoundField]]:
        sections: dict[str, list[forms.BoundField]] = {}
        section: list[forms.BoundField] = []
        for field in self:
            if field.name in self.SECTIONS:
                section = sections.setdefault(self.SECTIONS[field.name], [])
            section.append(field)
        return sections


class Renderer(TemplatesSetting):
    field_template_name = "glyphlab/field.html"


class ProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "description"]
        widgets = {"description": forms.Textarea({"rows": 2})}
        help_texts = {"description": "Optional. What the material is, and what you want to learn from it."}


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Membership.Role.choices, initial=Membership.Role.EDITOR)


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=100)
    read_only = forms.BooleanField(label="It may only read", required=False)


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
