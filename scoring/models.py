"""What scoring keeps in the database."""

from django.conf import settings
from django.db import models

from annotator.models import Dataset, Submission


class StoredCounts(models.Model):
    """A submission's counts on every image, under one protocol. A cache: any row may be deleted at any time.

    Statistics need every image of every method at once, which a row for each would be slow to give.
    """

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="+", db_index=False)
    protocol = models.CharField(max_length=40)
    basis = models.CharField(max_length=100)  # What the counts depend on, beside each image's own state.
    arrays = models.BinaryField()

    class Meta:
        verbose_name_plural = "stored counts"
        constraints = [
            models.UniqueConstraint(name="one_row_per_protocol", fields=["submission", "protocol"])
        ]

    def __str__(self) -> str:
        return f"{self.protocol} counts of {self.submission}"


class Report(models.Model):
    """One method's counts from a tally sheet. Made elsewhere, they are shown but never ranked."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="reports")
    method = models.CharField(max_length=100)
    counts = models.JSONField()  # A list for each row of the sheet, in the columns of the block protocols.
    images_lacking = models.PositiveIntegerField(default=0)  # Of the sheet's or the dataset's, when it came.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["method"]
        constraints = [models.UniqueConstraint(name="one_report_per_method", fields=["dataset", "method"])]

    def __str__(self) -> str:
        return f"{self.method}, as reported"
