"""The LaTeX that includes the figure, with a caption."""

from scoring.exports.escaping import for_latex
from scoring.figures import layout
from scoring.figures.choosing import Choice


def as_latex(choice: Choice) -> str:
    choice.check()
    methods = ", ".join(layout.lettered([for_latex(name) for name in choice.methods]))
    images = ", ".join(for_latex(image.name) for image in choice.images)
    size = r"width=\linewidth,height=0.85\textheight,keepaspectratio"
    caption = f"The blocks of {methods}, by their verdicts under the protocol {choice.options.protocol}."
    return "\n".join(
        [
            r"% Needs \usepackage{graphicx}.",
            f"% From the top: {images}",
            r"\begin{figure*}",
            r"  \centering",
            rf"  \includegraphics[{size}]{{{choice.dataset.slug}-figure.png}}",
            rf"  \caption{{{caption}}}",
            r"\end{figure*}",
            "",
        ]
    )
