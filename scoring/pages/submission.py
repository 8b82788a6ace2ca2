"""The pages about one submission."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotator.access import Visit
from annotator.errors import Conflict
from annotator.shapes import Bools
from scoring import charts
from scoring.layouts import BLOCK, FINISHED
from scoring.metrics import Contingency, image_table
from scoring.options import Options
from scoring.pages.base import find_submission, options_for, render_results, results_page
from scoring.ranking import MethodCounts, rank
from scoring.results import evidence
from scoring.results.counts import Counted
from scoring.results.leaderboard import current_submissions
from scoring.results.overlays import Gallery, overlays
from scoring.results.submissions import counts_of, image_order
from scoring.results.thresholds import thresholds_of

_ROWS, _CROPS = 20, 48
# The cells of the table of whole images: whether there is text, whether the method says so, and in words.
_CELLS = {
    "tp": (True, True, "have text, and a block"),
    "fp": (False, True, "have no text, but a block"),
    "fn": (True, False, "have text, but no block"),
    "tn": (False, False, "have no text, and no block"),
}


def _open(request: HttpRequest, visit: Visit, submission_id: int) -> tuple[Counted, Options]:
    submission = find_submission(visit, submission_id)
    options = options_for(request, visit, submission)
    return counts_of(visit.dataset, options, submission)[0], options


@results_page()
@require_safe
def overview(request: HttpRequest, visit: Visit, submission_id: int) -> HttpResponse:
    counted, options = _open(request, visit, submission_id)
    submission, sort, cell = (
        counted.submission,
        request.GET.get("sort") or "image",
        request.GET.get("cell", ""),
    )
    order = image_order(counted, options, sort)
    if cell in _CELLS:
        order = order[_in_cell(counted, cell)[order]]
    page = Paginator(counted.scope.ids[order].tolist(), _ROWS).get_page(request.GET.get("page"))
    return render_results(
        request,
        "submission",
        options,
        submission=submission,
        row=rank([MethodCounts(submission.method.name, counted.counts, counted.digest)], options).results[0],
        totals=counted.totals(),
        block_table=_with_margins(_block_table(counted)),
        image_table=_with_margins(image_table(counted.counts, options.layout)),
        cell=cell in _CELLS and _CELLS[cell][2],
        sort=sort,
        page=page,
        overlays=overlays(visit.dataset, options, [submission], list(page)),
    )


@results_page()
@require_safe
def gallery(request: HttpRequest, visit: Visit, submission_id: int, kind: str) -> HttpResponse:
    if kind not in evidence.KINDS:
        raise Http404
    counted, options = _open(request, visit, submission_id)
    kinds = {gallery.key: gallery for layout in (BLOCK, options.layout) for gallery in layout.galleries}
    return render_results(
        request,
        "gallery",
        options,
        without=("counting", "average", "beta"),
        submission=counted.submission,
        kind=kinds[kind],
        shows_whole_pictures=kind in options.layout.texts(counted.counts),
        kinds=[(name, kinds[name], total) for name, total in counted.totals().items()],
        unfinished=np.count_nonzero(counted.counts[:, FINISHED] == 0),
        page=Paginator(Gallery(counted, options, kind), _CROPS).get_page(request.GET.get("page")),
    )


@results_page()
@require_safe
def curve(request: HttpRequest, visit: Visit, submission_id: int) -> HttpResponse:
    counted, options = _open(request, visit, submission_id)
    context: dict[str, Any]
    try:
        found = thresholds_of(counted, options)
    except Conflict as reason:
        context = {"reason": reason}
    else:
        context = {
            "curve": found,
            "all_blocks": found.points[-1],
            "chart": charts.curve_chart(found, options),
        }
    return render_results(
        request, "curve", options, without=("average",), submission=counted.submission, **context
    )


@results_page()
@require_safe
def image(request: HttpRequest, visit: Visit, submission_id: int, image_id: int) -> HttpResponse:
    submission, shown = (
        find_submission(visit, submission_id),
        get_object_or_404(visit.dataset.images, pk=image_id),
    )
    options = options_for(request, visit, submission)
    images = visit.dataset.images.active().only("dataset", "name")
    found = overlays(visit.dataset, options, [submission], [shown.pk])
    if not found:
        raise Http404
    return render_results(
        request,
        "image",
        options,
        without=("average",),
        submission=submission,
        overlay=found[0],
        page=Paginator(found[0].picks["missed"] + found[0].blocks, _CROPS).get_page(request.GET.get("page")),
        previous=images.filter(name__lt=shown.name).order_by("-name").first(),
        next=images.filter(name__gt=shown.name).order_by("name").first(),
        others=current_submissions(visit.dataset),
    )


def _in_cell(counted: Counted, cell: str) -> Bools:
    has_text, says_so, _ = _CELLS[cell]
    terms = counted.scope.protocol.layout.terms(counted.counts)
    fits: Bools = ((terms.truth > 0) == has_text) & ((terms.detected > 0) == says_so)
    return fits & (counted.counts[:, FINISHED] > 0)


def _block_table(counted: Counted) -> Contingency | None:
    """There is none where blocks and texts are not matched one to one."""
    totals = counted.totals()
    surplus = totals.get("surplus", 0)
    if totals["true"] - surplus + totals["missed"] != totals["texts"]:
        return None
    return Contingency(
        tp=totals["true"] - surplus, fp=totals["false"] + surplus, fn=totals["missed"], tn=None
    )


def _with_margins(table: Contingency | None) -> dict[str, int | None] | None:
    if table is None:
        return None
    tp, fp, fn, tn = table
    margins = {"said_yes": tp + fp, "text": tp + fn}
    if tn is not None:
        margins |= {"said_no": fn + tn, "no_text": fp + tn, "all": tp + fp + fn + tn}
    return table._asdict() | margins
