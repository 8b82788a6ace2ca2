"""Pictures, for members only."""

from collections.abc import Callable
from typing import IO

from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from annotator.access import Access, Visit
from annotator.images import picture_files
from annotator.models import Image
from annotator.web.pages import accepts_token, dataset_page


@require_safe
@accepts_token
@dataset_page(Access.MEMBER)
def picture(request: HttpRequest, visit: Visit, sha256: str) -> HttpResponseBase:
    return _serve(request, visit, sha256, picture_files.open_picture)


@require_safe
@accepts_token
@dataset_page(Access.MEMBER)
def thumbnail(request: HttpRequest, visit: Visit, sha256: str) -> HttpResponseBase:
    return _serve(request, visit, sha256, picture_files.open_thumbnail)


def _serve(
    request: HttpRequest, visit: Visit, sha256: str, open_file: Callable[[str], tuple[IO[bytes], str]]
) -> HttpResponseBase:
    # Datasets share files, so knowing a hash must not be enough.
    if not Image.objects.filter(dataset=visit.dataset, sha256=sha256).exists():
        raise Http404("This dataset has no such image.")
    etag = f'"{sha256}"'
    response: HttpResponseBase | None = get_conditional_response(request, etag=etag)
    if response is None:
        file, content_type = open_file(sha256)
        response = FileResponse(file, content_type=content_type)
    response["ETag"] = etag
    response["Cache-Control"] = "private, max-age=31536000, immutable"
    return response
