"""Publishing a challenge's scores."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.access import Access, Visit
from annotator.datasets import lifecycle
from annotator.web.pages import dataset_page


@dataset_page(Access.MANAGE)
@require_POST
def publish(request: HttpRequest, visit: Visit) -> HttpResponse:
    lifecycle.change_settings(visit.dataset, {"hold_scores": False})
    messages.success(request, "The scores are published.")
    return redirect("leaderboard", visit.dataset.slug)
