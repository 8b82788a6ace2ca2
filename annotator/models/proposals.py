"""Where a text model takes an image's texts to be. Nothing is ever scored against this."""

from django.db import models

from annotator.models.datasets import Assistant
from annotator.models.fields import OptionalShapesField
from annotator.models.images import Image


class Proposals(models.Model):
    """Once made they never change, so that a new model changes nothing under a running study."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="proposals", db_index=False)
    level = models.CharField(max_length=5, choices=Assistant)  # Lines or words.
    model = models.CharField(max_length=100)  # Its name and version.
    # None until they are made. Those flagged `ignore` are hints: they look like text, but could not be read.
    shapes = OptionalShapesField(null=True, blank=True)
    # Raised before the model runs, so that an image which kills the worker is given up in the end.
    attempts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        verbose_name_plural = "proposals"
        constraints = [models.UniqueConstraint(name="one_set_of_proposals", fields=["image", "level"])]

    def __str__(self) -> str:
        return f"Proposals for {self.image}"
