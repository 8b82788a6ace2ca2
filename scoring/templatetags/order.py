"""Whether a study's order is settled, for the Progress page."""

from typing import Any

from django import template

from annotator.access import Visit
from scoring.options import Options
from scoring.pages.base import query_of
from scoring.pages.order import Finding
from scoring.results.audiences import standings_for
from scoring.results.leaderboard import DEFAULT_PROTOCOL

register = template.Library()


@register.inclusion_tag("results/parts/order.html", takes_context=True)
def order_so_far(context: template.Context) -> dict[str, Any]:
    """Nothing, until somebody has judged."""
    visit: Visit = context["visit"]
    if not visit.dataset.contributions.exists():
        return {}
    options = Options(DEFAULT_PROTOCOL)
    finding = Finding(visit, options, standings_for(visit, options, "f").leaderboard)
    return {"finding": finding, "visit": visit, "dataset": visit.dataset, "query": query_of(options)}
