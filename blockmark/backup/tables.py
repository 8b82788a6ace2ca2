"""Any model's rows as lines of JSON, the same from every database. The first line names the columns."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec
from django.apps.registry import Apps
from django.db import connection, models

from blockmark.database import OWN_APPS

APPS = OWN_APPS | {"auth"}
# What the site makes again by itself. Any other model of its own is kept, so a new one cannot be forgotten.
_REMADE = {"blockmark.SiteValue", "scoring.StoredCounts"}
_BATCH = 200


def kept_models(apps: Apps) -> list[type[models.Model]]:
    return [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.label == "auth.User"
        or (model._meta.app_label in OWN_APPS and model._meta.label not in _REMADE)
    ]


def dump(model: type[models.Model]) -> Iterator[bytes]:
    fields = model._meta.concrete_fields
    encoder = msgspec.json.Encoder()
    yield encoder.encode_lines([[field.attname for field in fields]])
    columns = list(map(_as_stored, fields))
    rows = model._base_manager.order_by("pk").values_list(*columns).iterator(_BATCH)
    while batch := list(islice(rows, _BATCH)):
        yield encoder.encode_lines(batch)


def load(model: type[models.Model], lines: Iterable[bytes]) -> None:
    """Insert the rows as they are. Saving them as objects would stamp them with the present time."""
    rows = map(msgspec.json.decode, lines)
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in next(rows)]
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    insert = (
        f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    )
    converted = [(index, field) for index, field in enumerate(fields) if not _is_text(field)]
    with connection.cursor() as cursor:
        while batch := list(islice(rows, _BATCH)):
            for row in batch:
                for index, field in converted:
                    row[index] = field.get_db_prep_save(field.to_python(row[index]), cursor.db)
            cursor.executemany(insert, batch)


def _as_stored(field: "models.Field[Any, Any]") -> "models.Expression | str":
    """Text and bytes pass through, which spares decoding every shape only to encode it again."""
    plain = {"TextField": models.TextField, "BinaryField": models.BinaryField}.get(field.get_internal_type())
    return models.ExpressionWrapper(models.F(field.attname), plain()) if plain else field.attname


def _is_text(field: "models.Field[Any, Any]") -> bool:
    return field.get_internal_type() == "TextField"
