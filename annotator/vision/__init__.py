"""Finding text in pictures: the built-in detectors, and the model that proposes texts.

It needs no Django. Its libraries come with the extra `vision`, and are loaded only when a detector runs.
"""

from annotator.vision.detectors import DETECTORS, Detector
from annotator.vision.extra import is_installed, require

__all__ = ["DETECTORS", "Detector", "is_installed", "require"]
