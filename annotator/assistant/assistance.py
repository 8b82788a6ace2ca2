"""How a study was judged, as its results say it. It needs no Django."""

import msgspec


class Assistance(msgspec.Struct):
    """It is of the answers that count, in the whole dataset.

    `models` proposed the texts that people corrected. `changed` is the share of the suggestions that people
    changed, on images with proposals. `checks_passed` is a share of the `checks` that they met.
    """

    models: list[str]
    changed: float | None
    checks: int
    checks_passed: float | None
