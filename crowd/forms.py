from decimal import Decimal
from typing import Any

from django import forms

from crowd.campaigns import FIXED_AT_LAUNCH
from crowd.models import Campaign
from crowd.pay import CURRENCIES
from crowd.redundancy import MAX_JUDGMENTS
from glyphlab.forms import SectionedForm, keep_untouched, whole


class HundredthsField(forms.DecimalField):
    """Typed as 0.16, kept as 16."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, decimal_places=2, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{Decimal(value) / 100:.2f}" if isinstance(value, int) else value

    def clean(self, value: Any) -> int | None:
        amount = super().clean(value)
        return None if amount is None else int(amount * 100)


class SettingsForm(SectionedForm):
    name = forms.CharField(max_length=100, help_text="Participants see this name.")
    instructions = forms.CharField(
        label="Your own instructions",
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 3}),
        help_text="Shown above the illustrated instructions. Plain text.",
    )
    consent_text = forms.CharField(
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 3}),
        help_text="Leave empty for the standard text. The pay and the accuracy checks are added to either.",
    )

    pay = HundredthsField(label="Pay for a sheet", max_value=1000, help_text="0 for volunteers.")
    budget = HundredthsField(required=False, max_value=10_000_000, help_text="Never exceeded. Platform fees are extra.")
    currency = forms.ChoiceField(choices=[(code, code) for code in CURRENCIES])

    platform = forms.ChoiceField(label="Participants come from", choices=Campaign.Platform.choices)
    id_parameter = forms.SlugField(label="ID parameter", max_length=40, help_text="For another platform only.")
    completed_code = forms.SlugField(label="Code for completed", max_length=40, help_text="Match your platform's.")
    screened_out_code = forms.SlugField(label="Code for screened out", max_length=40)
    no_consent_code = forms.SlugField(label="Code for no consent", max_length=40)

    min_judgments = whole("Judgments an item", 1, MAX_JUDGMENTS)
    max_judgments = whole("At most, while they disagree", 1, MAX_JUDGMENTS, "Then the item comes to you.")
    sheet_size = whole("Items on a sheet", 2, 20, "One of them is a hidden test question.")
    quiz_size = whole("Questions in the quiz", 1, 20)
    min_accuracy = forms.FloatField(
        label="Accuracy bar", min_value=0, max_value=1, help_text="Share of test questions to get right, 0 to 1."
    )
    min_test_answers = whole("Test answers before stopping", 1, 100, "Counting the quiz.")
    min_seconds = whole("Least seconds for a sheet", 0, 600)
    max_per_participant = whole("Most items for one person", 3, 1_000_000, "Counting test questions.")
    lease_minutes = whole("Minutes to finish a sheet", 1, 1440, "Then its items go to others.")

    SECTIONS = {"name": "What participants read", "pay": "Pay", "platform": "Recruiting", "min_judgments": "Quality"}

    def __init__(self, campaign: Campaign, data: Any = None) -> None:
        super().__init__(data, initial={name: getattr(campaign, name) for name in self.base_fields})
        if campaign.state != Campaign.State.DRAFT:
            for name in FIXED_AT_LAUNCH:
                self.fields[name].disabled = True
                self.fields[name].help_text = "Fixed since the launch."

    def clean(self) -> None:
        for field in self:  # a script may send one, and so does a page that was opened before the launch
            if field.field.disabled and self.data.get(field.name, str(field.initial)) != str(field.initial):
                self.add_error(field.name, "This is fixed since the launch.")
        if self.errors:
            return
        keep_untouched(self)
        values = self.cleaned_data
        if values["max_judgments"] < values["min_judgments"]:
            self.add_error("max_judgments", "This cannot be less than the judgments an item.")
        if values["max_per_participant"] < values["quiz_size"] + 2:
            self.add_error("max_per_participant", "This must leave room for the quiz and two more items.")
        if values["min_seconds"] >= values["lease_minutes"] * 60:
            self.add_error("min_seconds", "This must be less than the time to finish a sheet.")
