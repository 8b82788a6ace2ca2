"""The videos that clips were taken from."""

from django.db import models

from annotator.models.datasets import Dataset


class Video(models.Model):
    """Tells the same video, sent again, from another of its name. The file itself is not kept."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="videos", db_index=False)
    clip = models.CharField(max_length=240)
    sha256 = models.CharField(max_length=64)
    frames = models.PositiveIntegerField()  # All that it has, whichever were kept.

    class Meta:
        constraints = [models.UniqueConstraint(name="one_video_per_clip", fields=["dataset", "clip"])]

    def __str__(self) -> str:
        return self.clip
