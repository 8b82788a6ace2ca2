from annotator.models.datasets import Dataset, Invitation, Membership, Role
from annotator.models.images import Image
from annotator.models.judging import Change, DeletedBlocks, Flag, Judgement, Reservation
from annotator.models.outlines import Drawing, EarlierOutlines
from annotator.models.progress import AgreementSums, Contribution
from annotator.models.submissions import Detections, Method, Submission
from annotator.models.tags import Tag
from annotator.models.videos import Video

__all__ = [
    "AgreementSums",
    "Change",
    "Contribution",
    "Dataset",
    "DeletedBlocks",
    "Detections",
    "Drawing",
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
    "Video",
]
