from annotator.models.datasets import Dataset, Invitation, Membership, Role
from annotator.models.images import Image
from annotator.models.judging import Change, EarlierOutlines, Flag, Judgement, Reservation
from annotator.models.submissions import Detections, Method, Submission
from annotator.models.tags import Tag

__all__ = [
    "Change",
    "Dataset",
    "Detections",
    "EarlierOutlines",
    "Flag",
    "Image",
    "Invitation",
    "Judgement",
    "Membership",
    "Method",
    "Reservation",
    "Role",
    "Submission",
    "Tag",
]
