"""How the upload calls appear in the API reference. `receiving` and the readers do the checking."""

from typing import Annotated, Any

import msgspec
from drf_spectacular.utils import OpenApiParameter
from msgspec import Meta
from rest_framework import serializers

from annotator import limits
from annotator.reading import CHOICES, HELP
from annotator.shapes import Shape
from annotator.uploads.submissions import LONGEST_METHOD_NAME

TAGS = ["uploads"]
_DRY_RUN = "Report what would be stored, and store nothing."
SHAPE_OPTIONS = ["format", "frame", "order", "level", "encoding"]


class TruthBody(msgspec.Struct):
    images: Annotated[dict[str, list[Shape]], Meta(description="By image name, in the upright frame.")]


class SubmissionBody(TruthBody):
    method: Annotated[str, Meta(min_length=1, max_length=LONGEST_METHOD_NAME)]


def _form(name: str, options: list[str], **fields: "serializers.Field[Any, Any, Any, Any]") -> type:
    fields["file"] = serializers.ListField(
        child=serializers.FileField(), min_length=1, help_text="Files or zips."
    )
    for option in options:
        if option in CHOICES:
            fields[option] = serializers.ChoiceField(
                list(CHOICES[option]), required=False, help_text=HELP[option]
            )
        else:
            fields[option] = serializers.CharField(required=False, help_text=HELP[option])
    return type(name, (serializers.Serializer,), dict(fields))


def _dry_run() -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text=_DRY_RUN)


def _parameters(options: list[str]) -> list[OpenApiParameter]:
    return [
        OpenApiParameter("dry_run", bool, description=_DRY_RUN),
        *(
            OpenApiParameter(name, enum=list(CHOICES.get(name, ())), description=HELP[name])
            for name in options
        ),
    ]


_method = serializers.CharField(max_length=LONGEST_METHOD_NAME, help_text="A new name, or one of your own.")

IMAGES: dict[str, Any] = {"request": {"multipart/form-data": _form("ImagesForm", ["encoding"])}}
TRUTH: dict[str, Any] = {
    "parameters": _parameters(SHAPE_OPTIONS),
    "request": {
        "multipart/form-data": _form("TruthForm", SHAPE_OPTIONS, dry_run=_dry_run()),
        "application/json": TruthBody,
    },
}
COUNTS: dict[str, Any] = {
    "parameters": _parameters(["encoding"]),
    "request": {
        "multipart/form-data": _form("CountsForm", ["encoding"], dry_run=_dry_run()),
        "application/json": {
            "type": "object",
            "additionalProperties": {"type": "integer", "minimum": 0, "maximum": limits.BLOCKS_PER_IMAGE},
            "example": {"IMG_1.jpg": 3},
        },
    },
}
SUBMISSION: dict[str, Any] = {
    "parameters": _parameters(SHAPE_OPTIONS),
    "request": {
        "multipart/form-data": _form("SubmissionForm", SHAPE_OPTIONS, method=_method, dry_run=_dry_run()),
        "application/json": SubmissionBody,
    },
}
