"""The calls that give a paper's figure, paragraph and references."""

from collections.abc import Callable

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from scoring.api.base import OPTIONS
from scoring.api.exports import FileView, gives
from scoring.figures import latex, png, svg
from scoring.figures.choosing import MOST_IMAGES, MOST_METHODS, Choice
from scoring.papers.facts import paragraph_for
from scoring.papers.paragraph import Paragraph

_FIGURE_OPTIONS = [
    OpenApiParameter("images", required=True, description=f"Up to {MOST_IMAGES} names, with commas between."),
    OpenApiParameter(
        "methods", description=f"Up to {MOST_METHODS} names, likewise. By default, the best four."
    ),
    *OPTIONS,
]
_FIGURES: dict[str, Callable[[Choice], str | bytes]] = {
    "figure.svg": lambda choice: svg.as_svg(choice.figure()),
    "figure.png": lambda choice: png.as_png(choice.figure(png.can_write)),
    "figure.tex": latex.as_latex,
}
_PARAGRAPHS: dict[str, Callable[[Paragraph], str]] = {
    "methods.txt": lambda paragraph: paragraph.as_text() + "\n",
    "methods.tex": Paragraph.as_latex,
    "references.bib": Paragraph.as_bibtex,
}


def _figure_view(name: str, write: Callable[[Choice], str | bytes]) -> type[FileView]:
    class FigureFileView(FileView):
        @gives(name, *_FIGURE_OPTIONS)
        def get(self, request: Request, slug: str) -> HttpResponseBase:
            """A figure of images in rows and methods in columns, or the LaTeX that includes its PNG."""
            return self.download(write(Choice.of(self.visit, self.chosen, request.query_params.dict())))

    return FigureFileView


def _paragraph_view(name: str, write: Callable[[Paragraph], str]) -> type[FileView]:
    class ParagraphFileView(FileView):
        @gives(name, *OPTIONS)
        def get(self, request: Request, slug: str) -> HttpResponseBase:
            """A paragraph on how the scores were made, or what it cites."""
            return self.download(write(paragraph_for(self.visit, self.chosen)))

    return ParagraphFileView


FILES = {
    **{name: _figure_view(name, write) for name, write in _FIGURES.items()},
    **{name: _paragraph_view(name, write) for name, write in _PARAGRAPHS.items()},
}
