"""Whether a study's order is settled, for the Progress page."""

from typing import Any

from django import template

register = template.Library()


@register.inclusion_tag("results/parts/order.html", takes_context=True)
def order_so_far(context: template.Context) -> dict[str, Any]:
    """A place that a script fills once the page is shown. There is none until somebody has judged."""
    dataset = context["dataset"]
    return {"dataset": dataset, "is_begun": dataset.contributions.exists()}
