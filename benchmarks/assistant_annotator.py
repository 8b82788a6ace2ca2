"""A simulated annotator, who knows the ground truth and works the image view with mouse and keys.

They go by what the page shows, mark only crops that are in sight, and count every press, click and drag.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import shapely
from playwright.sync_api import Page, Response

from annotator import geometry
from annotator.shapes import Floats, Point, Shape, Shapes
from annotator.suggestions import LINK_SHARE, auto_verdicts
from annotator.verdicts import decode
from benchmarks.timing import THINKING_MS

KINDS = CONFIRMING, TURNING, TEXTS, VERDICTS, MISSES = (
    "confirming",
    "turning to more crops",
    "texts and counts",
    "verdicts",
    "going on after a missed check",
)
_MOST_TRIES = 3  # At putting one text right. After that they type the count.

_READ_SCREEN = """async () => {
    await new Promise(requestAnimationFrame);
    const all = (selector) => [...document.querySelectorAll(selector)];
    const middle = (element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
    };
    const { top, bottom } = crops.getBoundingClientRect();
    const { a, e, f } = document.querySelector(".scene").getScreenCTM();
    const tiles = all(".tile").map((tile) => [tile.dataset, middle(tile.firstElementChild)]);
    return {
        name: title.textContent,
        atb: atb.value,
        has_more: document.getElementById("confirm-label").textContent === "More",
        crops: tiles
            .filter(([, [, y]]) => top < y && y < bottom)
            .sort(([first], [second]) => first.index - second.index)
            .map(([{ block, verdict }, place]) => [block, verdict, place]),
        texts: all(".texts polygon").map(({ points }) => [...points].map(({ x, y }) => [x, y])),
        numbers: all(".marks circle").map(middle),
        view: [a, e, f],
    };
}"""


class Crop(NamedTuple):
    block: str
    verdict: str
    place: Point


class Screen(NamedTuple):
    """Texts are in the picture's pixels, and the places of crops and numbers in the window's."""

    name: str
    atb: str
    has_more: bool
    crops: list[Crop]
    texts: list[list[Point]]
    numbers: list[Point]
    view: tuple[float, float, float]  # The picture's scale, and the place of its corner.


class Annotator:
    """Pass `listen` every response that the page gets, as it holds the shapes that the crops show."""

    def __init__(self, truth: dict[str, list[Shape]]) -> None:
        self.truth = truth
        self.actions: Counter[str] = Counter()
        self.first_suggestions: dict[str, dict[str, str]] = {}  # By image and block.
        self._responses: list[Response] = []
        self._tasks: dict[str, Any] = {}

    def listen(self, response: Response) -> None:
        if response.url.endswith("/tasks/") and response.request.method == "POST" and response.ok:
            self._responses.append(response)

    def sit(self, page: Page, confirm: Callable[[], object]) -> None:
        """Judge until the queue is empty or stopped. `confirm` presses each image's last Enter."""
        self.page = page
        while True:
            page.locator("#saved:not([data-state=saving])").wait_for()
            page.wait_for_timeout(THINKING_MS)
            shown = page.locator("#missed, #end, #stopped, #work[aria-busy=false]").filter(visible=True).last
            match shown.get_attribute("id"):
                case "work":
                    self._correct_image()
                    self.actions[CONFIRMING] += 1
                    confirm()
                case "missed":
                    page.wait_for_timeout(2 * THINKING_MS)
                    self._press(MISSES, "Enter")
                case _:
                    return

    def _correct_image(self) -> None:
        self._study(self._look().name)
        if self._tasks[self._name]["proposals"] is None:
            self._suggest_for_all()
        else:
            self._correct_texts()
        if self._look().atb != (count := str(len(self._outlines))):
            for digit in count:
                self._press(TEXTS, digit)
        while True:
            self._correct_crops()
            self.page.wait_for_timeout(THINKING_MS)
            if not self._look().has_more:
                return
            self._press(TURNING, "Enter")

    def _look(self) -> Screen:
        screen = self.page.evaluate(_READ_SCREEN)
        return Screen(**screen | {"crops": list(map(Crop._make, screen["crops"]))})

    def _study(self, name: str) -> None:
        """The right verdict on a block, a check's too, is that of `blocks-auto` on the truth."""
        while self._responses:
            self._tasks |= {task["name"]: task for task in self._responses.pop(0).json()["tasks"]}
        blocks, truth = self._tasks[name]["blocks"], self.truth[name]
        self.first_suggestions.setdefault(name, {block["id"]: block["suggestion"] for block in blocks})
        self._name, self._outlines = name, [outline.points for outline in truth if not outline.ignore]
        self._blocks = {block["id"]: block["points"] for block in blocks}
        verdicts = auto_verdicts(_shapes(list(self._blocks.values())), Shapes.from_lists([truth]))
        self._right = dict(zip(self._blocks, decode(verdicts), strict=True))

    def _correct_texts(self) -> None:
        """Until each outline has one text, and no text is left over. A gesture that goes wrong costs more."""
        tries: Counter[object] = Counter()
        while True:
            remedies = self._remedies(self._look(), tries)
            fault, remedy = next((each for each in remedies if tries[each[0]] < _MOST_TRIES), (None, None))
            if not remedy:
                return
            if tries[fault]:
                self.page.wait_for_timeout(THINKING_MS)  # Or it would be taken for a double click.
            tries[fault] += 1
            remedy()

    def _remedies(
        self, screen: Screen, tries: Counter[object]
    ) -> Iterator[tuple[object, Callable[[], None]]]:
        """What is wrong with the texts, each with the action that should put it right."""
        texts, outlines = screen.texts, self._outlines
        shared = _shared_areas(texts, outlines)
        pairs: dict[int, int] = {}  # From outline to text, the largest overlaps first.
        for text, outline in zip(*np.unravel_index(np.argsort(-shared, None), shared.shape), strict=True):
            if shared[text, outline] and outline not in pairs and text not in pairs.values():
                pairs[outline] = text

        drag = partial(self._drag, screen)
        for text in sorted(set(range(len(texts))) - set(pairs.values())):
            fault = str(texts[text])
            if shared[text].max(initial=0) > _polygon(texts[text]).area / 2 and not tries[fault]:
                yield fault, partial(drag, _centre(texts[text]), _centre(texts[pairs[shared[text].argmax()]]))
            else:
                yield fault, partial(self._click, TEXTS, screen.numbers[text])
        for outline in sorted(set(range(len(outlines))) - set(pairs)):
            points, tried = outlines[outline], tries[outline]
            if shared[:, outline].max(initial=0) > _polygon(points).area / 2:
                text = shared[:, outline].argmax()
                other = next(each for each in pairs if pairs[each] == text)
                cut = partial(drag, *_line_between(points, outlines[other], texts[text]))
                yield outline, partial(self._click, TEXTS, screen.numbers[text]) if tried else cut
            elif not tried and (crop := self._crop_holding(points, screen)):
                yield outline, partial(self._click, TEXTS, crop.place)
            elif tried < _MOST_TRIES - 1 and _length(points) * screen.view[0] > 20:
                yield outline, partial(drag, *_middle_line(points))
            else:
                yield outline, partial(self._click, TEXTS, _on_screen(screen, _centre(points)))

    def _crop_holding(self, outline: list[Point], screen: Screen) -> Crop | None:
        """One that is suggested as false, and holds this text and little else."""
        for crop in screen.crops:
            block, text = _polygon(self._blocks[crop.block]), _polygon(outline)
            is_close = block.intersection(text).area > block.union(text).area / 2
            if is_close and (crop.verdict, self._right[crop.block]) == ("FDB", "TDB"):
                return crop
        return None

    def _correct_crops(self) -> None:
        """Those in sight."""
        last = None
        while wrong := [crop for crop in self._look().crops if crop.verdict != self._right[crop.block]]:
            if wrong[0].block == last:
                self.page.wait_for_timeout(THINKING_MS)
            last = wrong[0].block
            self._mark(wrong[0], str(self._right[last]))

    def _suggest_for_all(self) -> None:
        """The commonest right verdict, if that saves actions. They are let know of crops out of sight."""
        for verdict, count in Counter(map(str, self._right.values())).most_common(1):
            if count > sum(each == "TDB" for each in self._right.values()) + 1:
                self._press(VERDICTS, f"Shift+{verdict[0]}")

    def _mark(self, crop: Crop, verdict: str) -> None:
        if verdict == "FDB" or (crop.verdict, verdict) == ("FDB", "TDB"):
            self._click(VERDICTS, crop.place)
        elif "MDB" in (verdict, crop.verdict) and verdict != "IGNORE":
            self._click(VERDICTS, crop.place, right=True)
        else:
            self.page.mouse.move(*crop.place, steps=2)
            self._press(VERDICTS, verdict[0].lower())

    def _press(self, kind: str, key: str) -> None:
        self.actions[kind] += 1
        self.page.keyboard.press(key)

    def _click(self, kind: str, place: Point, *, right: bool = False) -> None:
        self.actions[kind] += 1
        self.page.mouse.click(*place, button="right" if right else "left")

    def _drag(self, screen: Screen, start: Floats, end: Floats) -> None:
        self.actions[TEXTS] += 1
        self.page.mouse.move(*_on_screen(screen, start))
        self.page.mouse.down()
        self.page.mouse.move(*_on_screen(screen, end), steps=4)
        self.page.mouse.up()


def _shapes(polygons: list[list[Point]]) -> Shapes:
    return Shapes.from_lists([[Shape(points) for points in polygons]])


def _polygon(points: list[Point]) -> shapely.Polygon:
    return shapely.MultiPoint(points).convex_hull.buffer(0.5)


def _shared_areas(texts: list[list[Point]], outlines: list[list[Point]]) -> Floats:
    """For each text and outline. 0 where they overlap too little to be the same thing."""
    first, second = (np.array([_polygon(each) for each in shapes], object) for shapes in (texts, outlines))
    shared = shapely.area(shapely.intersection(first[:, None], second))
    return np.where(
        shared > LINK_SHARE * np.minimum.outer(shapely.area(first), shapely.area(second)), shared, 0
    )


def _on_screen(screen: Screen, point: Floats) -> Point:
    scale, left, top = screen.view
    return left + scale * point[0], top + scale * point[1]


def _centre(points: list[Point]) -> Floats:
    centre: Floats = np.mean(points, axis=0)
    return centre


def _length(points: list[Point]) -> float:
    return float(geometry.rectangles(_shapes([points]))[0, 2])


def _middle_line(points: list[Point]) -> tuple[Floats, Floats]:
    x, y, length, _, angle = geometry.rectangles(_shapes([points]))[0]
    half = length / 2 * np.array([np.cos(angle), np.sin(angle)])
    return np.subtract((x, y), half), np.add((x, y), half)


def _line_between(first: list[Point], second: list[Point], text: list[Point]) -> tuple[Floats, Floats]:
    """Through the gap between two outlines, and right across the text that covers both."""
    start, end = _middle_line(text)
    along = (end - start) / _length(text)
    across, apart = np.array([-along[1], along[0]]), _centre(second) - _centre(first)
    size = np.ptp(np.array(text) @ np.transpose([along, across]), axis=0)
    way, cut = (
        (along, across) if abs(apart @ along) / size[0] > abs(apart @ across) / size[1] else (across, along)
    )
    way = way * np.sign(apart @ way)
    gap = ((np.array(first) @ way).max() + (np.array(second) @ way).min()) / 2
    middle = _centre(text) + way * (gap - _centre(text) @ way)
    half = 0.55 * np.ptp(np.array(text) @ cut) * cut
    return middle - half, middle + half
