"""Two methods side by side."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from annotator.access import Visit
from annotator.models import Submission
from scoring import columns
from scoring.charts.scales import Scale
from scoring.layouts import FINISHED
from scoring.metrics import LOWER_IS_BETTER
from scoring.options import Options
from scoring.pages.base import find_submission, render_results, results_page
from scoring.results.counts import Counted
from scoring.results.leaderboard import current_submissions, protocol_to_show, standings
from scoring.results.overlays import overlays
from scoring.results.submissions import Comparison, compare, counts_of
from scoring.statistics import Difference

_GAPS = 4


@results_page()
@require_safe
def comparison(request: HttpRequest, visit: Visit) -> HttpResponse:
    options = Options.parse(request.GET, request.GET.get("protocol") or protocol_to_show(visit.dataset))
    current, pair = current_submissions(visit.dataset), _pair(request, visit, options)
    if len(pair) < 2:
        return render_results(request, "compare", options)
    a, b = counts_of(visit.dataset, options, *pair)
    found = compare(a, b, options, _GAPS)
    return render_results(
        request,
        "compare",
        options,
        choices=list(dict.fromkeys([*current, *pair])),
        pair=dict(zip("ab", pair, strict=True)),
        comparison=found,
        whisker=_whisker(found.difference),
        galleries=_galleries(visit, options, pair, found),
        **_explanation(a, b, found, options),
    )


def _pair(request: HttpRequest, visit: Visit, options: Options) -> list[Submission]:
    """Those that the address names, and in place of any that it does not, the best of the others."""
    try:
        ids = [int(request.GET[side]) for side in "ab" if request.GET.get(side)]
    except ValueError:
        raise Http404 from None
    if len(ids) < 2:
        rows = standings(visit.dataset, options, "f").leaderboard.results
        ids += [row.submission for row in rows if row.submission and row.submission not in ids]
    return [find_submission(visit, pk) for pk in ids[:2]]


def _explanation(a: Counted, b: Counted, found: Comparison, options: Options) -> dict[str, Any]:
    shared = (a.counts[:, FINISHED] & b.counts[:, FINISHED]) > 0
    sides = [{"scores": found.a, "totals": a.totals(shared)}, {"scores": found.b, "totals": b.totals(shared)}]
    ahead, behind = sides[::-1] if (found.difference.value or 0) < 0 else sides
    ratios: list[dict[str, Any]] = []
    for measure in columns.measures(options):
        first, second = getattr(found.a, measure.key), getattr(found.b, measure.key)
        gap = None if first is None or second is None else first - second
        lead = (gap or 0) * (-1 if measure.key in LOWER_IS_BETTER else 1)
        ratios.append(
            {"measure": measure, "values": [(first, lead > 0), (second, lead < 0)], "gap": gap, "lead": lead}
        )
    # The ratios on which the method with the lower F is behind, the worse first.
    leads = {row["measure"].key: row["lead"] * (1 if ahead is sides[0] else -1) for row in ratios}
    causes = sorted((key for key in ("recall", "precision") if leads[key] > 0), key=lambda key: -leads[key])
    return {"sides": sides, "ahead": ahead, "behind": behind, "ratios": ratios, "causes": causes}


def _whisker(difference: Difference) -> dict[str, float] | None:
    """The interval on a line that has zero in its middle."""
    if difference.value is None or difference.low is None or difference.high is None:
        return None
    ends = {"low": difference.low, "value": difference.value, "high": difference.high}
    reach = max(*map(abs, ends.values()), 0.001)
    return {name: Scale(-reach, reach, 40, 340)(value) for name, value in ends.items()}


def _galleries(
    visit: Visit, options: Options, pair: list[Submission], found: Comparison
) -> list[dict[str, Any]]:
    shown = overlays(visit.dataset, options, pair, [gap.image_id for gap in found.a_leads + found.b_leads])
    half = len(shown) // 2
    by_image = {own[0].image.pk: own for own in zip(shown[:half], shown[half:], strict=True)}
    galleries = [
        {
            "method": side.method,
            "images": [
                {
                    "gap": gap,
                    "overlays": by_image[gap.image_id],
                    "sides": zip(pair, by_image[gap.image_id], strict=True),
                }
                for gap in gaps
                if gap.image_id in by_image
            ],
        }
        for side, gaps in ((found.a, found.a_leads), (found.b, found.b_leads))
    ]
    return galleries[::-1] if (found.difference.value or 0) < 0 else galleries
