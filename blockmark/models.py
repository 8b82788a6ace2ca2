"""API tokens, and the few values that the servers of one site must agree on."""

from django.conf import settings
from django.db import models


class Token(models.Model):
    """What is kept of an API token: enough to recognise it, but not to use it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    start = models.CharField(max_length=8)  # Its first characters, by which its owner can tell it.
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.name} ({self.start}…)"


class SiteValue(models.Model):
    """Belongs to this installation and not to its data, so backups leave it out."""

    class Name(models.TextChoices):
        ADDRESS = "address"  # Where the site was last served, for the links that commands print.
        FOLDER = "folder"  # Of the storage: see `blockmark.storage.sharing`, also for the next two.
        MARK = "mark"
        UNKNOWN_SHARERS = "unknown sharers"
        SECRET_KEY = "secret key"
        SET_UP = "set-up"  # The secret in the link that creates the first administrator.

    name = models.CharField(max_length=20, primary_key=True)
    value = models.TextField()

    def __str__(self) -> str:
        return self.name
