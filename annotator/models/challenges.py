"""What a challenge keeps about its participants."""

from django.conf import settings
from django.db import models

from annotator.models.datasets import Dataset


class CountedUpload(models.Model):
    """A participant's upload or change of threshold. It names no method, and so outlasts deleting one."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="counted_uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"An upload by {self.user} to {self.dataset}"
