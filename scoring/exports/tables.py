"""A leaderboard as a table: CSV with every figure in full, Markdown and LaTeX to publish."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from annotator.formats.problems import counted
from scoring import columns
from scoring.exports.escaping import csv_line, for_latex, for_markdown, one_line
from scoring.metrics import FLAGS, RATIOS
from scoring.options import Options
from scoring.ranking import Result, Row
from scoring.statistics import MEASURES

_TIE_NOTE = "The data cannot tell this method's F from the highest (paired bootstrap over images)."


class _Markup(NamedTuple):
    escape: Callable[[str], str]
    bold: str
    dagger: str


_MARKDOWN = _Markup(for_markdown, "**{}**", " †")
_LATEX = _Markup(for_latex, r"\textbf{{{}}}", r"$^\dagger$")


def count_names(options: Options) -> list[str]:
    return list(options.layout.counts(np.zeros(len(options.layout.columns), np.int64)))


def as_csv(result: Result, options: Options) -> str:
    bounds = [f"{measure}_{end}" for measure in MEASURES for end in ("low", "high")]
    states = ["complete", "reported", "tied_with_leader", "finished", "images", "signature"]
    lines = [csv_line(["rank", "method", *RATIOS, *bounds, *count_names(options), *states])]
    for row in result.results:
        cells = [getattr(row, name) for name in ("rank", "method", *RATIOS)]
        cells += [end for measure in MEASURES for end in row.intervals[measure] or (None, None)]
        lines.append(csv_line([*cells, *row.counts.values(), *(getattr(row, name) for name in states)]))
    return "".join(lines)


def as_markdown(result: Result, options: Options) -> str:
    headings, *rows = _cells(result, options, _MARKDOWN)
    rule = ["---:", ":---", *["---:"] * (len(headings) - 2)]
    table = [f"| {' | '.join(cells)} |" for cells in (headings, rule, *rows)]
    notes = [f"† {_TIE_NOTE}", ""] if _has_ties(result) else []
    signatures = [f"- {for_markdown(methods)}: `{signature}`" for signature, methods in _signatures(result)]
    return "\n".join([*table, "", _caption(result, options), "", *notes, *signatures, ""])


def as_latex(result: Result, options: Options) -> str:
    headings, *rows = _cells(result, options, _LATEX)
    lines = [f"    {' & '.join(cells)} \\\\" for cells in (headings, *rows)]
    ranked = sum(row.rank is not None for row in result.results)
    if 0 < ranked < len(rows):
        lines.insert(1 + ranked, r"    \midrule")
    note = rf" $^\dagger${_TIE_NOTE}" if _has_ties(result) else ""
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            *(f"% {one_line(methods)}: {signature}" for signature, methods in _signatures(result)),
            r"\begin{table}",
            r"  \centering",
            rf"  \caption{{{for_latex(_caption(result, options))}{note}}}",
            r"  \smallskip\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"  \begin{{tabular}}{{rl{'c' * (len(headings) - 2)}}}",
            r"    \toprule",
            lines[0],
            r"    \midrule",
            *lines[1:],
            r"    \bottomrule",
            r"  \end{tabular}",
            r"\end{table}",
            "",
        ]
    )


def _cells(result: Result, options: Options, markup: _Markup) -> Iterator[list[str]]:
    measures = [measure for measure in columns.measures(options) if measure.key in MEASURES]
    best = columns.best_values(result.results, MEASURES)
    headings = [measure.heading for measure in measures]
    after_f = [measure.key for measure in measures].index("f") + 1
    headings.insert(after_f, "95% interval")
    has_surplus = "surplus" in _flags(result)
    yield list(map(markup.escape, ["Rank", "Method", *headings, *["Surplus"] * has_surplus]))
    for row in result.results:
        shown = {measure.key: columns.decimal(getattr(row, measure.key)) for measure in measures}
        cells = [
            markup.bold.format(text) if row.rank and text == best.get(key) else text
            for key, text in shown.items()
        ]
        cells.insert(after_f, "–".join(map(columns.decimal, row.intervals["f"] or [None])))
        cells += [f"{row.counts['surplus']:,}"] if has_surplus else []
        yield [str(row.rank or columns.UNDEFINED), _name(row, markup), *cells]


def _name(row: Row, markup: _Markup) -> str:
    status = columns.status(row)
    return markup.escape(row.method) + markup.dagger * row.tied_with_leader + (status and f" ({status})")


def _caption(result: Result, options: Options) -> str:
    images = counted(result.images, "image", "images")
    caption = f"Text detection on {images} ({columns.conditions(options)}). The best values are in bold."
    return " ".join([caption, *(FLAGS[flag] for flag in _flags(result))])


def _flags(result: Result) -> list[str]:
    return [flag for flag in FLAGS if any(flag in row.flags for row in result.results)]


def _has_ties(result: Result) -> bool:
    return any(row.tied_with_leader for row in result.results)


def _signatures(result: Result) -> list[tuple[str, str]]:
    if len({row.signature for row in result.results}) == 1:
        return [(result.results[0].signature, "Signature")]
    return [(row.signature, row.method) for row in result.results]
