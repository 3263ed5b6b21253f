"""Charts as SVG elements, to stand inside a page."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..folders import fingerprint

# Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
_MARKERS = "osD^vP"
_LETTERS_ACROSS = 60  # that fit under a chart


def scatter_chart(points: Mapping[str, tuple[float, float]], x_label: str, y_label: str) -> Markup:
    """One named point each. The x axis starts at zero."""

    def draw(axes: Axes) -> None:
        for (x, y), colour, marker in zip(points.values(), cycle(_COLOURS), cycle(_MARKERS)):
            axes.plot(x, y, marker=marker, color=colour, markersize=9, linestyle="", alpha=0.85)
        axes.margins(y=0.15)
        axes.set_xlim(0, 1.1 * max((x for x, _ in points.values()), default=0) or 1)

    return _chart(draw, list(points), x_label, y_label)


def cloud_chart(
    clouds: Mapping[str, tuple[Sequence[float], Sequence[float]]], x_label: str, y_label: str
) -> Markup:
    """One named group of points each, from their x and y values. The axes fit the points."""

    def draw(axes: Axes) -> None:
        for (xs, ys), colour, marker in zip(clouds.values(), cycle(_COLOURS), cycle(_MARKERS)):
            axes.plot(xs, ys, marker=marker, color=colour, markersize=6, linestyle="", alpha=0.8)

    return _chart(draw, list(clouds), x_label, y_label)


def bar_chart(
    groups: Sequence[str], series: Mapping[str, Sequence[float]], x_label: str, y_label: str
) -> Markup:
    """In each of `groups`, one bar for each named series; a NaN is a gap."""

    def draw(axes: Axes) -> None:
        width = 0.8 / max(len(series), 1)
        for place, (heights, colour) in enumerate(zip(series.values(), cycle(_COLOURS))):
            shift = (place + 0.5) * width - 0.4
            axes.bar([at + shift for at in range(len(groups))], heights, width, color=colour)
        crowded = len(groups) * max(map(len, groups), default=0) > _LETTERS_ACROSS
        axes.set_xticks(range(len(groups)), groups)
        for label in axes.get_xticklabels() if crowded else ():
            label.set(rotation=40, horizontalalignment="right", rotation_mode="anchor")

    return _chart(draw, list(series), x_label, y_label)


def line_chart(
    lines: Mapping[str, tuple[Sequence[float], Sequence[float]]],
    x_label: str,
    y_label: str,
    log_y: bool = False,
) -> Markup:
    """One named line each, from its x and y values; a NaN is a gap. A linear y starts at zero."""

    def draw(axes: Axes) -> None:
        for (xs, ys), colour in zip(lines.values(), cycle(_COLOURS)):
            axes.plot(xs, ys, color=colour, marker="." if len(xs) <= 60 else "")
        if log_y:
            axes.set_yscale("log")
            # The default labels are formulas, which are turned off.
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter("")
        else:
            axes.set_ylim(0, 1.08 * axes.get_ylim()[1])

    return _chart(draw, list(lines), x_label, y_label)


def _chart(draw: Callable[[Axes], None], names: list[str], x_label: str, y_label: str) -> Markup:
    svg = io.StringIO()
    with warnings.catch_warnings(), matplotlib.rc_context():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        matplotlib.rcdefaults()
        matplotlib.rcParams["svg.fonttype"] = "none"
        matplotlib.rcParams["svg.hashsalt"] = fingerprint(names, x_label, y_label)
        matplotlib.rcParams["text.parse_math"] = False
        figure = Figure(figsize=(6, 3.7), layout="constrained")
        axes = figure.subplots()
        draw(axes)
        axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
        axes.grid(color="#e1e5ec")
        axes.spines[["top", "right"]].set_visible(False)
        if names:
            drawn = [bars[0] for bars in axes.containers] or list(axes.lines)
            figure.legend(drawn, names, loc="outside lower center", ncols=3, frameon=False)
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(svg, format="svg", metadata=no_metadata)
    _, element = svg.getvalue().split("<svg", 1)
    opening = Markup('<svg role="img" aria-label="{} against {}"').format(y_label, x_label)
    return opening + Markup(element)  # matplotlib has escaped the text in it
