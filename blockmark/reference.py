"""The API in OpenAPI, and the page that shows it. Neither holds data, so both are open to all."""

import re
from typing import Any

from django.urls import URLPattern, path
from django.views.decorators.http import require_safe
from django.views.generic import TemplateView
from drf_spectacular.renderers import OpenApiJsonRenderer2
from drf_spectacular.views import SpectacularAPIView

_PROBLEMS = {
    "type": "object",
    "properties": {
        "detail": {"type": "string", "description": "The problems, joined."},
        "problems": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["detail", "problems"],
}
_ANY_CALL = {
    "400": "The request cannot be taken as it is.",
    "401": "The token or login is missing or not valid.",
    "403": "The caller's role does not allow this.",
    "404": "There is no such thing, or the caller may not see it.",
    "409": "What is stored does not allow this.",
    "503": "The database or the disk is out of service. Try again.",
}
_WRITES = {
    "415": "The call does not take this content type.",
    "429": "Too many uploads. Retry-After says how long to wait.",
}


def add_refusals(result: dict[str, Any], **_: object) -> dict[str, Any]:
    """Describe the answers that `annotator.web.api_defaults.handle_exception` gives for every call."""
    result.setdefault("components", {}).setdefault("schemas", {})["Problems"] = _PROBLEMS
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Problems"}}}
    for operations in result["paths"].values():
        for method, operation in operations.items():
            refusals = _ANY_CALL if method == "get" else _ANY_CALL | _WRITES
            for status, description in refusals.items():
                operation["responses"].setdefault(status, {"description": description, "content": content})
    return result


def add_summaries(result: dict[str, Any], **_: object) -> dict[str, Any]:
    """The first sentence of a call's docstring stands beside it in the list."""
    for operations in result["paths"].values():
        for operation in operations.values():
            summary, *rest = re.split(r"\.(?:\s+|$)", operation.get("description", ""), maxsplit=1)
            operation.update(summary=summary, description="".join(rest))
    return result


pages: list[URLPattern] = []
api = [
    path("schema/", SpectacularAPIView.as_view(renderer_classes=[OpenApiJsonRenderer2]), name="schema"),
    path("docs/", require_safe(TemplateView.as_view(template_name="reference.html")), name="docs"),
]
