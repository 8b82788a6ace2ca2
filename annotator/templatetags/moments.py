"""Moments, for `static/js/times.js` to show in the reader's own time zone."""

from datetime import datetime

from django import template
from django.utils.html import format_html

from annotator.web.times import in_utc

register = template.Library()


@register.filter
def local(moment: datetime) -> str:
    written = moment.isoformat(timespec="seconds")
    return format_html('<time class="local" datetime="{}">{}</time>', written, in_utc(moment))
