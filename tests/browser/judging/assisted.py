"""A study in which the assistant got some texts right and some wrong."""

from tests.browser.judging.desk import propose
from tests.factories import add_image, add_submission, box

# The model found the first line, broke the second in two, took some bricks for text and missed the last.
LINE, LEFT, RIGHT, BRICKS = (60, 20, 220, 50), (60, 80, 140, 110), (150, 80, 230, 110), (280, 20, 380, 50)
PROPOSED = [LINE, LEFT, RIGHT, BRICKS]
BROKEN, MISSED = (60, 80, 230, 110), (200, 150, 360, 180)
# In the order of their crops. The first two agree so well that they look like text.
BLOCKS = [MISSED, (200, 150, 300, 180), LINE, (60, 20, 130, 50), LEFT, BRICKS, (20, 170, 26, 176)]


def add_assisted_study(dataset, images=2):
    """Images of 400 × 200. Returns them in the order of the queue."""
    names = [add_image(dataset, f"{number}.png", (400, 200)).name for number in range(images)]
    add_submission(dataset, "alpha", {name: [box(*block) for block in BLOCKS] for name in names})
    for image in dataset.images.all():
        propose(image, [box(*text) for text in PROPOSED])
    return list(dataset.images.order_by("position"))
