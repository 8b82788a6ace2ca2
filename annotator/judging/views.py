"""The pages on which people judge, and those on which managers follow and settle their work."""

from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_out
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from annotator.access import Access, Visit
from annotator.judging import queue, summaries
from annotator.judging.progress import progress_of
from annotator.web.pages import dataset_page

PATIENCE = 1.5  # Seconds that a page may spend on the summaries.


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


@receiver(user_logged_out)
def release_on_signing_out(user: User | None, **_: object) -> None:
    """A judging page gives back its images as it closes, but by then its login has ended."""
    if user:
        queue.release_everywhere(user)


@dataset_page(Access.MANAGE)
@require_safe
def progress(request: HttpRequest, visit: Visit) -> HttpResponse:
    if notice := catching_up(request, visit):
        return notice
    return render(request, "review/progress.html", {"progress": progress_of(visit.dataset)})


def catching_up(request: HttpRequest, visit: Visit) -> HttpResponse | None:
    """Summarise what has changed. If that takes long, answer with a page that shows it and reloads."""
    if not (left := summaries.catch_up(visit.dataset, visit.dataset.images.all(), PATIENCE)):
        return None
    response = render(request, "review/catching_up.html", {"left": left})
    response["Refresh"] = "0"
    return response
