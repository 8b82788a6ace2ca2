"""What the upload calls declare: the reference shows it, and anything else in a request is refused."""

from typing import Annotated, Any, TypeAlias

import msgspec
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from msgspec import Meta
from rest_framework import serializers

from annotator import limits
from annotator.reading import CHOICES, HELP
from annotator.shapes import Shape
from annotator.uploads.questions import UploadProblems
from annotator.uploads.submissions import LONGEST_METHOD_NAME

TAGS = ["uploads"]
SHAPE_OPTIONS = list(HELP)
REFUSAL = OpenApiResponse(
    UploadProblems, "The upload cannot be taken as it is, or can be read in several ways."
)

_Images: TypeAlias = Annotated[
    dict[str, list[Shape]], Meta(description="By image name, in the upright frame.")
]
_DRY_RUN = OpenApiParameter("dry_run", bool, description="Report what would be stored, and store nothing.")
_METHOD_HELP = "A new name, or one of your own."


class TruthBody(msgspec.Struct):
    images: _Images
    method: Annotated[str, Meta(description="Not used. A submission's body can be loaded as truth.")] = ""


class SubmissionBody(msgspec.Struct):
    method: Annotated[str, Meta(min_length=1, max_length=LONGEST_METHOD_NAME, description=_METHOD_HELP)]
    images: _Images


class FilesSerializer(serializers.Serializer[None]):
    file = serializers.ListField(child=serializers.FileField(), min_length=1, help_text="Files or zips.")


class SubmissionFormSerializer(FilesSerializer):
    method = serializers.CharField(max_length=LONGEST_METHOD_NAME, help_text=_METHOD_HELP)


def _parameters(*options: str) -> list[OpenApiParameter]:
    return [
        OpenApiParameter(name, enum=list(CHOICES.get(name, ())), description=HELP[name]) for name in options
    ]


IMAGES: dict[str, Any] = {
    "parameters": _parameters("encoding"),
    "request": {"multipart/form-data": FilesSerializer},
}
TRUTH: dict[str, Any] = {
    "parameters": [_DRY_RUN, *_parameters(*SHAPE_OPTIONS)],
    "request": {"multipart/form-data": FilesSerializer, "application/json": TruthBody},
}
COUNTS: dict[str, Any] = {
    "parameters": [_DRY_RUN, *_parameters("encoding")],
    "request": {
        "multipart/form-data": FilesSerializer,
        "application/json": {
            "type": "object",
            "description": 'By image name, such as `{"IMG_1.jpg": 3}`.',
            "additionalProperties": {"type": "integer", "minimum": 0, "maximum": limits.BLOCKS_PER_IMAGE},
        },
    },
}
SUBMISSION: dict[str, Any] = {
    "parameters": TRUTH["parameters"],
    "request": {"multipart/form-data": SubmissionFormSerializer, "application/json": SubmissionBody},
}
