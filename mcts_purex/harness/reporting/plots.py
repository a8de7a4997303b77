"""The look that all figures share."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

MAX_LEGEND = 24


def canvas(x: str, y: str, log_x: bool = False) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(8, 4.4), layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y, xscale="log" if log_x else "linear")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.set_axisbelow(True)
    return figure, axes


def look(k: int) -> dict[str, Any]:
    return {
        "color": f"C{k % 10}",
        "marker": "os^Dv"[(k + k // 10) % 5],
        "markersize": 4,
        "linewidth": 1.4,
    }


def legend(figure: Figure) -> Figure:
    """Adds the legend, and keeps users' names from being read as formulas."""
    axes = figure.axes[0]
    handles, labels = axes.get_legend_handles_labels()
    del handles[MAX_LEGEND:], labels[MAX_LEGEND:]
    names: list[Text] = axes.get_yticklabels() if axes.yaxis_inverted() else []
    if handles:
        names += figure.legend(
            handles, labels, loc="outside right upper", frameon=False, fontsize=8
        ).get_texts()
    for name in names:
        name.set_parse_math(False)
        name.set_text(textwrap.fill(name.get_text(), 40, max_lines=4))
    return figure
