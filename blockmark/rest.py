"""How every REST call answers: JSON, pages of lists, and refusals."""

from collections.abc import Mapping
from typing import Any

import msgspec
from rest_framework import pagination, renderers, views
from rest_framework.response import Response

from annotator.errors import Refusal


class JSONRenderer(renderers.BaseRenderer):
    """Writes structs and dataclasses as well as plain data."""

    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        # The hook serves Django's own kinds of string, which msgspec does not take for text.
        return b"" if data is None else msgspec.json.encode(data, enc_hook=str.__str__)


class Pagination(pagination.PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response({"detail": str(error), "problems": error.problems}, status=error.status)
    return views.exception_handler(error, context)
