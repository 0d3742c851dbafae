"""What the dashboard and the API take, for material."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.db import transaction

from annotation.cutting import sign_for
from annotation.exporting import FORMATS
from annotation.formats.records import CITATION
from annotation.importing import Wishes, jobs
from annotation.models import Glyph, Page, Sign
from annotation.relabelling import relabel
from glyphlab.models import Job, Project, User

QUALITIES = [("", "Not judged"), (4, "4, high"), (3, "3"), (2, "2"), (1, "1"), (0, "0, undecipherable")]
SPLITS = [("", "Not set"), *Page.Split.choices]


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_empty_file=True, **options)  # the import's report names an empty one

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        uploads = [forms.FileField.clean(self, file, initial) for file in data or [None]]
        return [file for file in uploads if file is not None]


def _optional(longest: int, **options: Any) -> forms.CharField:
    return forms.CharField(max_length=longest, required=False, **options)


class ConfirmForm(forms.Form):
    canvases = _optional(2000, help_text="Of a manifest, as in 1-4, 9. Empty for all.")
    as_pages = forms.BooleanField(label="The folders' names are not signs", required=False)

    def confirm(self, check: Job, ticked: str = "") -> Job:
        changes: dict[str, Any] = {"folders_are_signs": False} if self.cleaned_data["as_pages"] else {}
        if canvases := self.cleaned_data["canvases"] or ticked:
            changes["canvases"] = canvases
        return jobs.confirm(check, **changes)


class ImportForm(ConfirmForm):
    file = FilesField(label="Files", required=False, help_text="Images, PDFs, zips or annotation files.")
    address = _optional(2000, label="Address of a IIIF manifest")
    check = forms.BooleanField(required=False, help_text="Report what would be added, and write nothing yet.")
    catalog = _optional(100, help_text="The one that takes the signs, made if it is new. Empty for the first.")
    shelfmark = _optional(CITATION["shelfmark"])
    rights = _optional(CITATION["rights"], help_text="Such as a licence.")
    credit = _optional(CITATION["credit"], help_text="Whom to name for the images.")

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["file"]) == bool(self.cleaned_data["address"]):
            raise forms.ValidationError("Choose some files, or else give the address of a manifest.")

    def plan(self, project: Project, paths: Sequence[str] = ()) -> Job:
        """`paths` are the files' places in a folder that was dropped, which a browser leaves out of their names."""
        values = dict(self.cleaned_data)
        uploads, address, as_pages = values.pop("file"), values.pop("address"), values.pop("as_pages")
        wishes = Wishes(**values, folders_are_signs=not as_pages)
        if address:
            return jobs.plan_import(project, address, wishes, address=address)
        names = paths if len(paths) == len(uploads) else [file.name for file in uploads]
        return jobs.plan_upload(project, list(zip(names, uploads, strict=True)), wishes)


class ExportForm(forms.Form):
    format = forms.ChoiceField(
        choices=[(name, f"{format.title}. {format.description}") for name, format in FORMATS.items()],
        initial="coco",
        widget=forms.RadioSelect,
    )
    published_at = forms.URLField(
        label="Where you will publish it",
        required=False,
        assume_scheme="https",
        help_text="For Web Annotations only: the address of the folder, which its manifest must name.",
    )


def _split_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Use in training",
        choices=SPLITS,
        required=False,
        help_text="For datasets that keep the material's own split. Those already frozen don't change.",
    )


class SplitForm(forms.Form):
    split = _split_field()


class PageForm(forms.ModelForm):
    split = _split_field()

    class Meta:
        model = Page
        fields = ["shelfmark", "folio", "rights", "credit", "split"]
        widgets = {"rights": forms.Textarea({"rows": 2}), "credit": forms.Textarea({"rows": 2})}


class SignForm(forms.ModelForm):
    class Meta:
        model = Sign
        fields = ["code", "name", "diagnostic_parts"]
        labels = {"diagnostic_parts": "What tells it apart"}
        widgets = {"diagnostic_parts": forms.Textarea({"rows": 2})}


class GlyphForm(forms.ModelForm):
    code = forms.CharField(label="Sign", max_length=200)
    quality = forms.TypedChoiceField(choices=QUALITIES, coerce=int, empty_value=None, required=False)
    field_order = ["code"]

    class Meta:
        model = Glyph
        fields = ["phonetic", "alternative", "reading_order", "quality", "uncertain", "infix"]
        labels = {"infix": "It is infixed in another glyph"}

    @transaction.atomic
    def apply(self, user: User) -> Glyph:
        glyph = self.save()
        relabel(glyph, sign_for(glyph.sign.catalog, self.cleaned_data["code"]), user)
        return glyph


class CatalogForm(forms.Form):
    catalog = forms.CharField(label="Catalog", max_length=100, help_text="A new name makes a new catalog.")
    file = FilesField(label="Drawings or a spreadsheet", help_text="Images, a zip of folders, a table, or all three.")


class TableForm(forms.Form):
    file = forms.FileField(label="Spreadsheet", help_text="CSV, xlsx, xls or ods.")
