"""Pages for datasets: the list, the next step, settings, images and deleting."""

from copy import copy

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotator.access import Access, Visit
from annotator.datasets import deleting, lifecycle
from annotator.datasets.forms import NewDatasetForm, SettingsForm
from annotator.datasets.listing import datasets_for
from annotator.datasets.steps import steps_of
from annotator.judging import summaries
from annotator.models import Role
from annotator.web.pages import dataset_page, shows_refusals

IMAGES_PER_PAGE = 60


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    datasets = datasets_for(request.user)
    if not request.user.is_authenticated and not datasets:
        return redirect("sign-in")
    return render(request, "datasets/list.html", {"datasets": datasets})


@login_required
@shows_refusals
def new_dataset(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    form = NewDatasetForm(request.POST or None)
    if form.is_valid():
        return redirect("dataset", lifecycle.create_dataset(request.user, form.cleaned_data).slug)
    return render(request, "datasets/new.html", {"form": form})


@dataset_page(Access.ENTRANCE)
@require_safe
def dataset_home(request: HttpRequest, visit: Visit) -> HttpResponse:
    """Shows a manager the next step until there are results to read. Others go straight to their work."""
    if visit.allows(Access.MANAGE) and (steps := steps_of(visit.dataset)).next != "read":
        return render(request, "datasets/steps.html", {"steps": steps})
    return redirect("judge" if visit.role == Role.ANNOTATOR else "leaderboard", visit.dataset.slug)


@dataset_page(Access.MANAGE)
def settings(request: HttpRequest, visit: Visit) -> HttpResponse:
    # A copy, since checking a form writes the new values to its instance.
    form = SettingsForm(request.POST or None, instance=copy(visit.dataset))
    if form.is_valid():
        lifecycle.change_settings(visit.dataset, form.changes)
        messages.success(request, "The settings are saved.")
        return redirect("settings", visit.dataset.slug)
    return render(request, "datasets/settings.html", {"form": form})


@dataset_page(Access.MANAGE)
def delete_dataset(request: HttpRequest, visit: Visit) -> HttpResponse:
    dataset = visit.dataset
    if request.POST.get("confirm", "").strip() == dataset.slug:
        deleting.delete_dataset(dataset)
        messages.success(request, f"{dataset.name} is deleted.")
        return redirect("home")
    context = {"work": deleting.work_on(dataset.images.all()), "methods": dataset.methods.count()}
    return render(request, "datasets/delete_dataset.html", context)


@dataset_page(Access.MEMBER)
@require_safe
def images(request: HttpRequest, visit: Visit) -> HttpResponse:
    search = request.GET.get("q", "").strip()
    found = visit.dataset.images.filter(name__icontains=search).order_by("name").only("dataset")
    page = Paginator(found, IMAGES_PER_PAGE).get_page(request.GET.get("page"))
    shown = visit.dataset.images.filter(pk__in=[image.pk for image in page]).order_by("name")
    if visit.allows(Access.MANAGE):
        summaries.catch_up(visit.dataset, shown)
    return render(request, "datasets/images.html", {"page": page, "images": shown, "search": search})


@dataset_page(Access.MANAGE)
@require_POST
def exclude_image(request: HttpRequest, visit: Visit, image_id: int) -> HttpResponse:
    image = get_object_or_404(visit.dataset.images, pk=image_id)
    lifecycle.exclude_image(image, excluded=request.POST.get("excluded") == "yes")
    return redirect(reverse("review-image", args=[visit.dataset.slug, image_id], query=request.GET))


@dataset_page(Access.MANAGE)
def delete_image(request: HttpRequest, visit: Visit, image_id: int) -> HttpResponse:
    image = get_object_or_404(visit.dataset.images, pk=image_id)
    if request.method == "POST":
        deleting.delete_image(image)
        messages.success(request, f"{image.name} is deleted.")
        return redirect("images", visit.dataset.slug)
    work = deleting.work_on(visit.dataset.images.filter(pk=image_id))
    methods = image.detections.filter(submission__current=True).count()
    return render(request, "datasets/delete_image.html", {"image": image, "work": work, "methods": methods})
