"""Catalogs, signs and variants."""

from functools import partial
from typing import Any

from django import forms

from annotation import catalogs
from annotation.api.material import CATALOG
from annotation.catalog_files import import_mapping
from annotation.deleting import delete_sign
from annotation.forms import CatalogForm, FilesField, SignForm, TableForm
from annotation.importing.jobs import plan_catalog
from annotation.models import Catalog, Sign, Variant
from annotation.searching import find_signs
from glyphlab.api.endpoints import FILE, Call, JobShape, endpoint, loaders, shape
from glyphlab.api.inputs import KeysField
from glyphlab.files import stored_picture
from glyphlab.models import Job

loaders.update(
    sign=lambda project, named: Sign.objects.filter(catalog__project=project),
    other=lambda project, named: Sign.objects.filter(catalog__project=project),
    variant=lambda project, named: Variant.objects.filter(sign__catalog__project=project),
)
SignShape = shape(Sign, "id catalog code name diagnostic_parts variants counterparts")
CODE = {"code": forms.CharField(max_length=200)}


@endpoint("GET catalogs/", gives=shape(Catalog, "id name"), many=True)
def list_catalogs(call: Call) -> Any:
    return call.project.catalogs.all()


@endpoint("POST catalogs/", CatalogForm, JobShape)
def import_catalog(call: Call) -> Job:
    sent = call.values()
    return plan_catalog(call.project, sent["catalog"], [(file.name, file) for file in sent["file"]])


@endpoint("POST catalogs/mapping/", TableForm, dict)
def map_from_spreadsheet(call: Call) -> Any:
    table = call.values()["file"]
    return {"pairs": import_mapping(call.project, table.name, table.read())}


@endpoint("GET signs/", gives=SignShape, many=True, filters="search")
def list_signs(call: Call) -> Any:
    return find_signs(call.project, call.query("search")).prefetch_related("variants", "counterparts")


@endpoint("POST signs/", SignForm.base_fields | CATALOG, SignShape)
def add_sign(call: Call) -> Sign:
    sent = call.values()
    return catalogs.save_sign(Sign(catalog=catalogs.catalog_named(call.project, sent.pop("catalog")), **sent))


@endpoint("PATCH signs/{sign}/", SignForm, SignShape)
def change_sign(call: Call, sign: Sign) -> Sign:
    return catalogs.save_sign(call.form(partial(SignForm, instance=sign)).save(commit=False))


@endpoint("DELETE signs/{sign}/", filters="confirm")
def remove_sign(call: Call, sign: Sign) -> None:
    delete_sign(sign)


@endpoint("POST signs/{sign}/merge-into/{other}/", gives=SignShape)
def merge_signs(call: Call, sign: Sign, other: Sign) -> Sign:
    catalogs.merge_signs(sign, other, call.user)
    return other


@endpoint("POST signs/{sign}/split/", CODE | {"glyphs": KeysField(), "variants": KeysField()}, SignShape)
def split_sign(call: Call, sign: Sign) -> Sign:
    return catalogs.split_sign(sign, **call.values(), user=call.user)


@endpoint("PUT signs/{sign}/counterparts/{other}/")
def map_signs(call: Call, sign: Sign, other: Sign) -> None:
    catalogs.map_signs(sign, other)


@endpoint("DELETE signs/{sign}/counterparts/{other}/")
def unmap_signs(call: Call, sign: Sign, other: Sign) -> None:
    sign.counterparts.remove(other)


@endpoint("POST signs/{sign}/variants/", {"file": FilesField()}, SignShape)
def add_drawings(call: Call, sign: Sign) -> Sign:
    catalogs.add_drawings(sign, [(file.name, file.read()) for file in call.values()["file"]])
    return sign


@endpoint("GET variants/{variant}/", gives=FILE)
def download_variant(call: Call, variant: Variant) -> Any:
    return stored_picture(variant.image)


@endpoint("DELETE variants/{variant}/")
def remove_variant(call: Call, variant: Variant) -> None:
    variant.delete()
