"""Which images a result rests on. All are counted, and these are picked from the counts afterwards."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotator.images.listing import ImageList, image_list
from annotator.models import Dataset
from annotator.shapes import Bools, Ints
from scoring.protocols import Protocol


@dataclass(frozen=True)
class Scope:
    dataset: Dataset
    protocol: Protocol
    images: ImageList
    selected: Bools  # For each of those images.

    @classmethod
    def of(cls, dataset: Dataset, protocol: Protocol) -> Self:
        images = image_list(dataset)
        return cls(
            dataset, protocol, images, images.active & (images.outlined | (not protocol.needs_outlines))
        )

    @cached_property
    def names(self) -> NDArray[np.object_]:
        return self.images.names[self.selected]

    @cached_property
    def ids(self) -> Ints:
        return self.images.ids[self.selected]
