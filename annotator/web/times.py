"""Moments, as people read them."""

from datetime import datetime

from django.utils import dateformat, timezone


def in_utc(moment: datetime) -> str:
    """Such as "3 Jan 2027, 19:40 UTC"."""
    return dateformat.format(timezone.localtime(moment), "j M Y, H:i T")
