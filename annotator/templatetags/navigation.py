"""The tabs of a dataset."""

from django import template
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, route: str, label: str) -> str:
    """A link to one of the dataset's pages, marked as current on that page and those below it."""
    try:
        url = reverse(route, args=[context["dataset"].slug])
    except NoReverseMatch:
        return ""
    current = "page" if context.request.path.startswith(url) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)
