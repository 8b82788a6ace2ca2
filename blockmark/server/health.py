"""The answer to a monitor or a load balancer."""

import shutil
from http import HTTPStatus

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from annotator.web.outages import DATABASE_DOWN, DISK_FULL, outage
from blockmark.models import SiteValue
from blockmark.server.middleware import Handler

PATH = "/health/"
MIN_FREE_BYTES = 1 << 20


def answer_probes(get_response: Handler) -> Handler:
    """A middleware and not a view, as probes come by plain HTTP to an address that is not the site's name."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path != PATH:
            return get_response(request)
        if problem := _problem():
            return JsonResponse(
                {"status": "failing", "detail": problem}, status=HTTPStatus.SERVICE_UNAVAILABLE
            )
        return JsonResponse({"status": "ok"})

    return middleware


def _problem() -> str | None:
    try:
        SiteValue.objects.exists()
    except Error as error:
        return outage(error) or DATABASE_DOWN
    return DISK_FULL if shutil.disk_usage(settings.HOME).free < MIN_FREE_BYTES else None
