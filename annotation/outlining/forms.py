from typing import Any

from django import forms

from annotation.models import Catalog
from annotation.outlining.presets import PRESETS
from crowd.models import Item
from glyphlab.models import Project


class PlanForm(forms.Form):
    name = forms.CharField(max_length=100, initial="Outline the glyphs", help_text="Participants see this name.")
    catalog = forms.ModelChoiceField(Catalog.objects.none(), empty_label=None, help_text="Whose variants to show.")
    preset = forms.ChoiceField(
        label="Design",
        initial="large",
        choices=[(name, f"{preset.title}. {preset.description}") for name, preset in PRESETS.items()],
        widget=forms.RadioSelect,
    )
    paid = forms.BooleanField(
        label="Pay participants",
        required=False,
        help_text="You can change the pay, and set a budget, before the launch.",
    )
    limit = forms.IntegerField(
        label="At most this many glyphs", required=False, min_value=1, help_text="Empty for all."
    )
    min_quality = forms.TypedChoiceField(
        label="Leave out damaged glyphs",
        coerce=int,
        choices=[(0, "None"), (1, "The undecipherable"), (2, "Quality under 2"), (3, "Quality under 3")],
    )
    skip_repeated = forms.BooleanField(
        label="Leave out glyphs whose sign is twice in the block", required=False, initial=True
    )
    skip_infixed = forms.BooleanField(label="Leave out infixed glyphs", required=False, initial=True)
    skip_outlined = forms.BooleanField(label="Leave out glyphs that have an outline", required=False)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        catalogs = project.catalogs.order_by("pk")
        field = self.fields["catalog"]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset, field.initial = catalogs, catalogs.first()
        if len(catalogs) == 1:
            field.widget = forms.HiddenInput()


class OptionsForm(forms.Form):
    iou = forms.FloatField(
        label="IoU threshold", min_value=0.05, max_value=1, help_text="How closely a test answer must match, 0 to 1."
    )
    early_iou = forms.FloatField(
        label="Threshold until halfway", required=False, min_value=0.05, max_value=1, help_text="Empty for the same."
    )
    band = forms.FloatField(
        label="Pixels forgiven", min_value=0, max_value=50, help_text="Round the true boundary, for small glyphs' sake."
    )
    agreement = forms.FloatField(
        label="Agreement needed", min_value=0.05, max_value=1, help_text="The f-measure at which outlines agree."
    )


class QuestionsForm(forms.Form):
    count = forms.IntegerField(label="How many", min_value=1, max_value=5000)
    role = forms.ChoiceField(
        label="For",
        required=False,
        choices=[
            ("", "the quiz first, then hidden"),
            (Item.Role.QUIZ, "the quiz"),
            (Item.Role.HIDDEN, "hiding in sheets"),
        ],
    )


class AgreedForm(forms.Form):
    least = forms.FloatField(min_value=0, max_value=1, widget=forms.NumberInput({"step": 0.01}))
