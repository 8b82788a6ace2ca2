"""The long CSV files, a piece at a time. They repeat each name many times, so it is escaped only once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from django.contrib.auth.models import User
from django.db.models import TextField
from django.db.models.functions import Cast

from annotator.batches import chunks
from annotator.judging.consensus import judgements_of, settle_verdicts
from annotator.judging.summaries import batch_size
from annotator.models import Dataset, Detections, Image, Submission
from scoring.exports.escaping import csv_line, for_csv
from scoring.exports.tables import count_names
from scoring.metrics import RATIOS, image_scores
from scoring.options import Options
from scoring.protocols import PROTOCOLS
from scoring.results.cases import Scope
from scoring.results.counts import current_counts
from scoring.results.leaderboard import submissions_of

# No account can have either name.
RULING, DELETED_ACCOUNT = "(ruling)", "(deleted account)"


class _Block(msgspec.Struct, gc=False):
    points: msgspec.Raw  # Copied to the file as it is stored.


_BLOCKS = msgspec.json.Decoder(list[_Block])


def image_scores_csv(dataset: Dataset, options: Options, submissions: Sequence[Submission]) -> Iterator[str]:
    yield csv_line(["method", "image", "complete", *RATIOS, *count_names(options)])
    scope = Scope.of(dataset, PROTOCOLS[options.protocol])
    images = list(map(for_csv, scope.names))
    endings: dict[bytes, str] = {}  # Most images share their counts with many others.
    for counted in current_counts(scope, submissions):
        counts = np.ascontiguousarray(counted.counts)
        keys = list(map(bytes, counts))
        new = {key: place for place, key in enumerate(keys) if key not in endings}
        for key, scores in zip(new, image_scores(counts[[*new.values()]], options), strict=True):
            ratios = (getattr(scores, name) for name in RATIOS)
            endings[key] = csv_line([any(key), *ratios, *scores.counts.values()])
        method = for_csv(counted.submission.method.name)
        yield "".join(f"{method},{image},{endings[key]}" for image, key in zip(images, keys, strict=True))


def verdicts_csv(dataset: Dataset) -> Iterator[str]:
    """A row for what each person now says of each block, and for each of the managers' rulings."""
    yield csv_line(["image", "block", "annotator", "verdict", "settled", "excluded", "methods", "points"])
    people = {pk: for_csv(name) for pk, name in User.objects.values_list("pk", "username")}
    methods = dict(submissions_of(dataset).filter(current=True).values_list("pk", "method__name"))
    ids = [pk for _, pk in sorted(dataset.images.values_list("name", "pk"))]
    for some in chunks(ids, batch_size(dataset)):
        stored = dataset.images.only("dataset", "name", "excluded", "rulings").in_bulk(some)
        images = [stored[pk] for pk in some if pk in stored]
        judgements = judgements_of(images)
        images = [image for image in images if image.rulings or judgements[image.pk]]
        blocks, lines = _describe_blocks(images, methods), []
        for image in images:
            name, excluded, described = for_csv(image.name), str(image.excluded).lower(), blocks[image.pk]
            settled = settle_verdicts(image, judgements[image.pk], dataset.annotators_per_image)
            voices = [
                (people.get(each.annotator_id or 0, DELETED_ACCOUNT), each.verdicts)
                for each in judgements[image.pk]
            ]
            for person, verdicts in [*voices, (RULING, image.rulings)]:
                lines += [
                    f"{name},{block},{person},{verdict!s},{settled.get(block, '')!s},{excluded},"
                    f"{described.get(block, ',')}\r\n"
                    for block, verdict in verdicts.items()
                ]
        yield "".join(lines)


def _describe_blocks(images: list[Image], methods: dict[int, str]) -> dict[int, dict[str, str]]:
    """For each image and block, two cells: the methods that now have it, and its points."""
    cells: dict[int, dict[str, str]] = defaultdict(dict)
    owners: dict[int, dict[str, tuple[str, ...]]] = defaultdict(dict)
    owner_cells: dict[tuple[str, ...], str] = {}
    rows = Detections.objects.filter(image__in=images).order_by("submission")
    for image, submission, ids, text in rows.values_list(
        "image", "submission", "block_ids", Cast("blocks", TextField())
    ):
        own_cells, own_owners = cells[image], owners[image]
        method = (methods[submission],) if submission in methods else ()
        for key, block in dict(zip(ids, _BLOCKS.decode(text), strict=True)).items():
            names = own_owners[key] = own_owners.get(key, ()) + method
            if names not in owner_cells:
                owner_cells[names] = for_csv(" | ".join(names))
            own_cells[key] = f'{owner_cells[names]},"{str(block.points, "ascii")}"'
    return cells
