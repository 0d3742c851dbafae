"""Setting up a rating campaign, and writing its test questions."""

from typing import Any

from django import forms

from crowd.forms import HundredthsField
from crowd.kinds import Json
from crowd.models import Campaign, Item
from crowd.redundancy import MAX_JUDGMENTS
from glyphlab.forms import whole
from glyphlab.models import Project
from training.runs import trained_networks
from visual.comparison.study import PREFERENCES, SCALE
from visual.explain import METHODS
from visual.forms import RefusingForm, RunsField, latest_runs
from visual.rating import ALONE, BOTH, PARTS, TOGETHER
from visual.rating.planning import Plan, outlook
from visual.rating.questions import ANY_RATING, ANY_VOTE, right_answer


class PlanForm(RefusingForm):
    name = forms.CharField(
        max_length=100, initial="Rate the robots", help_text="Raters see this name, so name no model in it."
    )
    methods = forms.MultipleChoiceField(choices=list(METHODS.items()), widget=forms.CheckboxSelectMultiple)
    signs = forms.IntegerField(initial=Plan.signs, min_value=1, max_value=200, help_text="Those with most test glyphs.")
    sign_codes = forms.CharField(
        label="Or just these", required=False, max_length=5000, help_text="Sign codes, with commas between."
    )
    glyphs = forms.IntegerField(label="Glyphs of each sign", initial=Plan.glyphs, min_value=1, max_value=500)
    raters = forms.IntegerField(
        label="Raters for each pair of heatmaps", initial=Plan.raters, min_value=1, max_value=MAX_JUDGMENTS
    )
    only_right = forms.BooleanField(label="Only glyphs that every run got right", required=False)
    parts = forms.ChoiceField(
        label="What raters do", choices=list(PARTS.items()), initial=BOTH, widget=forms.RadioSelect
    )
    pay = HundredthsField(
        label="Pay for a sheet of four", initial=0, max_value=1000, help_text="In dollars. 0 for volunteers."
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        self.project, runs = project, trained_networks(project)
        alike = latest_runs(runs, 2)
        methods = list(METHODS)[: 1 if len(alike) > 1 else 2]
        super().__init__(data, initial={"runs": alike, "methods": methods})
        self.fields["runs"] = RunsField(runs, help_text="Two or more on one dataset, or one with several methods.")

    def clean_sign_codes(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, self.cleaned_data["sign_codes"].split(",")))))

    def check(self) -> None:
        self.outlook = outlook(self.project, self.plan())

    def plan(self) -> Plan:
        values = self.cleaned_data
        methods = [method for method in METHODS if method in values["methods"]]
        chosen: dict[str, Any] = {"runs": [run.pk for run in values["runs"]], "methods": methods}
        return Plan(**values | chosen)


class GenerateForm(forms.Form):
    count = whole("How many", 1, 100)


def _step(label: str, choices: list[tuple[int, str]]) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(label=label, choices=choices, coerce=int)


RATINGS = [(step, str(step)) for step in SCALE]
VOTE_NAMES = ["second much better", "second slightly better", "the same", "first slightly better", "first much better"]
VOTES = list(zip(PREFERENCES, VOTE_NAMES, strict=True))


class QuestionForm(forms.Form):
    """The accepted ranges for an item's two heatmaps. It asks only for the parts that raters are asked."""

    first_from = _step("First heatmap: lowest rating accepted", RATINGS)
    first_to = _step("First heatmap: highest rating accepted", RATINGS)
    second_from = _step("Second heatmap: lowest rating accepted", RATINGS)
    second_to = _step("Second heatmap: highest rating accepted", RATINGS)
    vote_from = _step("Side by side, accept from", VOTES)
    vote_to = _step("Side by side, accept up to", VOTES)
    lesson = forms.CharField(
        label="Why, in your words",
        required=False,
        max_length=500,
        help_text="Shown after a quiz answer. The sides are drawn at random, so don't write “first” or name a model.",
    )
    role = forms.ChoiceField(
        label="Use it", choices=[(Item.Role.HIDDEN, "hidden among the real items"), (Item.Role.QUIZ, "in the quiz")]
    )

    def __init__(self, campaign: Campaign, item: Item, data: Any = None) -> None:
        self.start = item.truth[0] if item.truth else right_answer(sorted(item.data["heatmaps"]))
        ranges = zip(("first", "second", "vote"), [*self.start["ratings"], self.start["votes"]], strict=True)
        initial = {f"{name}_{end}": ends[i] for name, ends in ranges for i, end in enumerate(("from", "to"))}
        super().__init__(data, initial=initial | {"lesson": self.start["lesson"]})
        unasked = {ALONE: ("vote",), TOGETHER: ("first", "second")}.get(campaign.options["parts"], ())
        for name in list(self.fields):
            if name.startswith(unasked) or (name == "role" and item.truth):
                del self.fields[name]

    def clean(self) -> None:
        values, widest = self.cleaned_data, {"first": ANY_RATING, "second": ANY_RATING, "vote": ANY_VOTE}
        asked = [name for name in widest if f"{name}_from" in self.fields]
        if not self.errors and all({values[f"{n}_from"], values[f"{n}_to"]} == set(widest[n]) for n in asked):
            raise forms.ValidationError("These ranges accept every answer. Narrow at least one.")

    def right_answer(self) -> Json:
        values = {**self.initial, **self.cleaned_data}
        first, second, votes = (sorted([values[f"{n}_from"], values[f"{n}_to"]]) for n in ("first", "second", "vote"))
        return right_answer(self.start["pair"], first, second, votes, values["lesson"])
