"""Every method's scores on every image as CSV, a piece at a time."""

from collections.abc import Iterator, Sequence

import numpy as np

from annotator.models import Dataset, Submission
from scoring.exports.escaping import csv_line, for_csv
from scoring.exports.tables import count_names
from scoring.layouts import FINISHED
from scoring.metrics import RATIOS, image_scores
from scoring.options import Options
from scoring.results.counts import current_counts
from scoring.results.scope import Scope


def image_scores_csv(dataset: Dataset, options: Options, submissions: Sequence[Submission]) -> Iterator[str]:
    yield csv_line(["method", "image", "complete", *RATIOS, *count_names(options), "scored"])
    scope = Scope.chosen(dataset, options)
    images = list(map(for_csv, scope.names))
    endings: dict[bytes, str] = {}  # Most images share their counts with many others.
    for counted in current_counts(scope, submissions):
        counts = counted.counts
        keys = list(map(bytes, np.column_stack([counts, counted.scored]).astype(counts.dtype, order="C")))
        new = {key: place for place, key in enumerate(keys) if key not in endings}
        for key, scores in zip(new, image_scores(counts[[*new.values()]], options), strict=True):
            ratios = (getattr(scores, name) for name in RATIOS)
            is_complete, is_scored = bool(counts[new[key], FINISHED]), bool(counted.scored[new[key]])
            endings[key] = csv_line([is_complete, *ratios, *scores.counts.values(), is_scored])
        method = for_csv(counted.submission.method.name)
        yield "".join(f"{method},{image},{endings[key]}" for image, key in zip(images, keys, strict=True))
