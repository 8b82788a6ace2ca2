"""Columns of typed JSON. msgspec reads and writes them several times as fast as Django's JSONField."""

from typing import Any, ClassVar, TypeVar

import msgspec
from django.db import models

from annotator.shapes import Point, Shape
from annotator.verdicts import Verdict

T = TypeVar("T")


class TypedJSONField(models.Field[T, T]):
    decoder: ClassVar[msgspec.json.Decoder[Any]]

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else self.decoder.decode(value)

    def to_python(self, value: Any) -> Any:
        return self.decoder.decode(value) if isinstance(value, str) else value

    def get_prep_value(self, value: object) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def value_to_string(self, obj: models.Model) -> str:
        return self.get_prep_value(self.value_from_object(obj)) or ""


class ShapesField(TypedJSONField[list[Shape]]):
    decoder = msgspec.json.Decoder(list[Shape])


class PointsField(TypedJSONField[list[Point]]):
    decoder = msgspec.json.Decoder(list[Point])


class StringsField(TypedJSONField[list[str]]):
    decoder = msgspec.json.Decoder(list[str])


class NumbersField(TypedJSONField[list[float]]):
    decoder = msgspec.json.Decoder(list[float])


class VerdictsField(TypedJSONField[dict[str, Verdict]]):
    """Block id to verdict."""

    decoder = msgspec.json.Decoder(dict[str, Verdict])
