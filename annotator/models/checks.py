"""Checks on people's attention, and what has come of them."""

from django.conf import settings
from django.db import models

from annotator.models.datasets import Dataset
from annotator.models.fields import PointsField
from annotator.models.images import Image


class Check(models.Model):
    """A suggestion that is wrong on purpose, in one person's task. It belongs to no method and no score."""

    class Kind(models.TextChoices):
        HALF = "half", "A block on half of a text, suggested as TDB"
        WHOLE = "whole", "A block on a whole text, suggested as FDB"
        LEFT_OUT = "left_out", "A text that was left out of the proposals"

    class State(models.TextChoices):
        OPEN = "open"
        PASSED = "passed"
        VOID = "void"  # The answer was neither right nor plainly wrong.
        # The other three follow one another after a miss.
        HELD_BACK = "held_back"  # Until the image has come back to them, their answers on it do not count.
        CAME_BACK = "came_back"
        REDONE = "redone"

    image = models.ForeignKey(Image, models.CASCADE, related_name="checks", db_index=False)
    annotator = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    text = PointsField()  # The sure text that it was made from.
    is_from_truth = models.BooleanField()  # That text is an outline, and not a proposal.
    block = PointsField(default=list, blank=True)  # The extra block, if it has one,
    block_id = models.CharField(max_length=16, blank=True)  # and that block's id.
    shown_count = models.PositiveIntegerField()  # How many texts the task had.
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    answer = models.CharField(max_length=10, blank=True)  # Their verdict on the block, or their count.
    answered_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(name="checks_on_an_image", fields=["image", "annotator"])]

    def __str__(self) -> str:
        return f"Check for {self.annotator} on {self.image}"


MISSED = [Check.State.HELD_BACK, Check.State.CAME_BACK, Check.State.REDONE]


class Attention(models.Model):
    """How one person has done in a dataset's checks, and whether their answers count."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="attention", db_index=False)
    annotator = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    author = models.CharField(max_length=150)  # As in the history: their answers outlast their account.
    passed = models.PositiveIntegerField(default=0)
    missed = models.PositiveIntegerField(default=0)
    misses_in_a_row = models.PositiveSmallIntegerField(default=0)
    images_since_check = models.PositiveIntegerField(default=0)
    # The id of a `Change`, as of their last pass. It is their later answers that get set aside.
    trusted_until = models.BigIntegerField(default=0)
    set_aside = models.BooleanField(default=False)  # Some or all of their answers are.
    stopped = models.BooleanField(default=False)  # They get no tasks, and what they still send is set aside.

    class Meta:
        verbose_name_plural = "attention"
        constraints = [models.UniqueConstraint(name="one_attention_each", fields=["dataset", "annotator"])]

    def __str__(self) -> str:
        return f"{self.author} in {self.dataset}"
