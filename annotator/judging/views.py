"""The pages on which people judge, and those on which managers follow and settle their work."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from annotator.access import Access, Visit
from annotator.judging.progress import progress_of
from annotator.pages import dataset_page


@dataset_page(Access.JUDGE)
@require_safe
@ensure_csrf_cookie
def judge(request: HttpRequest, visit: Visit) -> HttpResponse:
    return render(request, "judging/image.html")


@dataset_page(Access.JUDGE)
@require_safe
@ensure_csrf_cookie
def wall(request: HttpRequest, visit: Visit) -> HttpResponse:
    return render(request, "judging/wall.html")


@dataset_page(Access.MANAGE)
@require_safe
def progress(request: HttpRequest, visit: Visit) -> HttpResponse:
    return render(request, "review/progress.html", {"progress": progress_of(visit.dataset)})
