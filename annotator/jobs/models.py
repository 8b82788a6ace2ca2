"""What is known of each job."""

from typing import TypeVar

import msgspec
from django.conf import settings
from django.db import models

from annotator.models import Dataset

T = TypeVar("T")


class Job(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=40)
    title = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    file = models.FileField(blank=True, max_length=400)  # Its input, which is deleted when it ends.
    key = models.CharField(max_length=64)  # Jobs with the same key would do the same work.
    automatic = models.BooleanField(default=False)  # A change to the dataset started it.
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(null=True, blank=True)
    problem = models.TextField(blank=True)  # Why it failed, or why it is held up.
    outcome = models.TextField(blank=True)  # What it did, in sentences, once it is done.
    # A job that has failed or is cancelled ends only once it has cleaned up.
    ended_at = models.DateTimeField(null=True, blank=True)

    task_id = models.CharField(max_length=64, blank=True)  # Of its next step in the queue.
    attempts = models.PositiveSmallIntegerField(default=0)  # Steps that were begun and never ended.

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                name="one_unended_job_per_key", fields=["dataset", "key"], condition=models.Q(ended_at=None)
            ),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def lock_name(self) -> str:
        """Whoever is working on it holds this lock."""
        return f"job-{self.pk}"

    def add_checkpoint(self, work: object) -> None:
        """Keep some work, so that it need not be done again after a restart. It goes when the job ends."""
        self.checkpoints.create(content=msgspec.msgpack.encode(work))

    def checkpointed(self, kind: type[T]) -> list[T]:
        """The work that was kept, the earliest first."""
        contents = self.checkpoints.order_by("pk").values_list("content", flat=True)
        return list(map(msgspec.msgpack.Decoder(kind).decode, contents))


class Checkpoint(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="checkpoints")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Checkpoint of {self.job}"


UNFINISHED = [Job.State.WAITING, Job.State.RUNNING]
