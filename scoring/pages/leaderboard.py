"""The leaderboard, and the pages about a dataset as a whole."""

from collections.abc import Iterator
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotator import reading
from annotator.access import Access, Visit
from annotator.errors import Refusal
from scoring import charts, columns
from scoring.metrics import LOWER_IS_BETTER
from scoring.options import Options
from scoring.pages.base import render_results, results_page
from scoring.results import reports
from scoring.results.agreement import agreement_in
from scoring.results.leaderboard import DEFAULT_PROTOCOL, Standing, has_outlines, protocol_to_show, standings

_BAR_GROUPS = 8


@results_page(Access.LEADERBOARD)
@require_safe
def leaderboard(request: HttpRequest, visit: Visit) -> HttpResponse:
    dataset, sort = visit.dataset, request.GET.get("sort") or "f"
    options = Options.parse(request.GET, request.GET.get("protocol") or protocol_to_show(dataset))
    result, totals = standings(dataset, options, sort)
    rows = result.results
    scored = [row for row in rows if row.precision is not None]
    return render_results(
        request,
        "leaderboard",
        options,
        result=result,
        lines=list(_lines(dataset.slug, rows, totals, options)),
        sort=sort,
        direction="ascending" if sort in LOWER_IS_BETTER else "descending",
        lead=_lead(rows),
        has_surplus=any("surplus" in row.flags for row in rows),
        has_outlines=has_outlines(dataset),
        only_disputes_left=lambda: not dataset.images.active().filter(seats__gt=0).exists(),
        has_images=bool(result.images) or dataset.images.exists(),
        hidden_reports=options.protocol != DEFAULT_PROTOCOL and dataset.reports.exists(),
        bars=scored and charts.bar_chart(scored[:_BAR_GROUPS], options),
        bars_left_out=len(scored[_BAR_GROUPS:]),
        plane=scored and charts.method_chart(scored, options),
    )


@results_page()
@require_safe
def agreement(request: HttpRequest, visit: Visit) -> HttpResponse:
    context = {"agreement": agreement_in(visit.dataset), "has_outlines": has_outlines(visit.dataset)}
    return render(request, "results/agreement.html", context)


@results_page()
@require_http_methods(["GET", "HEAD", "POST"])
def tally(request: HttpRequest, visit: Visit) -> HttpResponse:
    refusal = None
    if request.method == "POST":
        try:
            options = reading.ReadingOptions.of(request.POST)
            files = [(file.name or "", file.file) for file in request.FILES.getlist("file") if file.file]
            reports.add_reports(visit, reading.entries_in(files, encoding=options.encoding), options)
        except Refusal as error:
            refusal = error
        else:
            messages.success(request, "The sheet’s counts are on the leaderboard, as reported.")
            return redirect(
                f"{reverse('leaderboard', args=[visit.dataset.slug])}?protocol={DEFAULT_PROTOCOL}"
            )
    stored = visit.dataset.reports.select_related("owner").defer("counts")
    context = {"refusal": refusal, "reports": [(each, visit.may_change(each.owner_id)) for each in stored]}
    return render(request, "results/tally.html", context, status=refusal.status if refusal else None)


@results_page()
@require_POST
def delete_report(request: HttpRequest, visit: Visit, report_id: int) -> HttpResponse:
    report = get_object_or_404(visit.dataset.reports, pk=report_id)
    reports.delete_report(visit, report)
    messages.success(request, f"The reported counts of {report.method} are removed.")
    return redirect("tally", visit.dataset.slug)


def _lines(
    slug: str, rows: list[Standing], totals: dict[int, dict[str, int]], options: Options
) -> Iterator[dict[str, Any]]:
    keys, kinds = (
        [column.key for column in each] for each in (columns.measures(options), options.layout.amounts)
    )
    best = columns.best_values(rows, keys)
    for row in rows:
        shown = {key: columns.decimal(getattr(row, key)) for key in keys}
        own = totals[row.submission] if row.submission else _reported_totals(row)
        yield {
            "row": row,
            "page": row.submission and reverse("submission", args=[slug, row.submission]),
            "ratios": [
                (key, text, row.intervals.get(key), row.rank and text == best.get(key))
                for key, text in shown.items()
            ],
            "amounts": [
                (f"{own[kind]:,}", row.submission and reverse("gallery", args=[slug, row.submission, kind]))
                for kind in kinds
            ],
        }


def _lead(rows: list[Standing]) -> dict[str, Any] | None:
    """Who has the highest F, however the table is sorted, and who is as good for all the data can tell."""
    ranked = sorted(
        (row for row in rows if row.rank and row.f is not None), key=lambda row: (-(row.f or 0), row.method)
    )
    if len(ranked) < 2:
        return None
    leader, runner_up, *_ = ranked
    return {
        "leader": leader,
        "runner_up": runner_up,
        "shared": leader.f == runner_up.f,
        "tested": leader.intervals["f"] is not None,
        "tied": [row.method for row in ranked if row.tied_with_leader],
    }


def _reported_totals(row: Standing) -> dict[str, float]:
    atb, tdb, fdb, mdb, surplus = (row.counts[name] for name in ("atb", "tdb", "fdb", "mdb", "surplus"))
    return {
        "texts": atb,
        "true": tdb,
        "false": fdb,
        "cut-off": mdb,
        "surplus": surplus,
        "missed": atb - tdb + surplus,
    }
