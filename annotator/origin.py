"""What a dataset keeps of the exported study that it was loaded from. It needs no Django."""

import msgspec

from annotator.assistant.assistance import AssistanceCounts


class Annotators(msgspec.Struct, frozen=True):
    """Who judged a study on one site, without their names. The alphas are Krippendorff's."""

    people: int
    per_image: int
    verdict_alpha: float | None = None
    count_alpha: float | None = None


class Origin(msgspec.Struct, frozen=True):
    """How its answers were given, which results go on saying."""

    annotators: list[Annotators]  # For each site that has judged it, the first first.
    assistance: AssistanceCounts
    has_located_texts: bool
