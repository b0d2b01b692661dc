"""The results as Markdown and as a chart, for the terminal and for the book."""

import os
import platform
from collections.abc import Callable, Sequence
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

from benchmarks.peers import LIGHTGBM, RPART, SKLEARN, XGBOOST
from benchmarks.results import Figure, Losses, Race

Result = Race | Figure | Losses

BOOK = Path(__file__).parents[1] / "book"
PAGE = BOOK / "reference" / "benchmarks.md"


def _seconds(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


SHOW: dict[str, Callable[[float], str]] = {
    "s": _seconds,
    "×": "{:.2f}×".format,
    "loss": "{:+.4f}".format,
}


def _against(race: Race, peer: str) -> str:
    text = f"{race.speed_up(peer):,.{int(race.speed_up(peer) < 100)}f}× {peer}"
    return (
        text
        if race.meets(peer)
        else f"**{text}, short of {race.targets.get(peer, 1):g}×**"
    )


def line(result: Result) -> str:
    """Return one row of a Markdown table, in bold where a target is missed."""
    if isinstance(result, Figure):
        show = SHOW[result.unit]
        value = show(result.value) if result.is_met else f"**{show(result.value)}**"
        bounds = (("at most", result.at_most), ("at least", result.at_least))
        target = "".join(
            f"{words} {show(bound)}" for words, bound in bounds if bound is not None
        )
        cells = [value, target]
    elif isinstance(result, Losses):
        cells = [
            f"{loss:.3f} ({leaves:,.0f})" for loss, leaves in result.by_method.values()
        ]
    else:
        runs = [result.ours, *result.peers.values()]
        cells = [
            _seconds(result.ours.seconds),
            "; ".join(_against(result, peer) for peer in result.peers),
        ]
        if result.ours.leaves is not None:
            cells.append(" / ".join(f"{run.leaves:,}" for run in runs))
        if result.ours.score is not None:
            cells.append(" / ".join(f"{run.score:.3f}" for run in runs))
    return f"| {' | '.join([result.work, *cells])} |"


def _headings(result: Result) -> list[str]:
    if isinstance(result, Figure):
        return ["Work", "Measured", "Target"]
    if isinstance(result, Losses):
        return ["Table", *result.by_method]
    extras = {"Leaves": result.ours.leaves, "Score": result.ours.score}
    given = [name for name, figure in extras.items() if figure is not None]
    return ["Work", "Our time", "Speed-up", *given]


def table(results: Sequence[Result]) -> str:
    """Return a Markdown table for each run of like results."""
    blocks = []
    for _, alike in groupby(results, type):
        rows = list(alike)
        headings = _headings(rows[0])
        top = [f"| {' | '.join(headings)} |", "|---" * len(headings) + "|"]
        blocks.append("\n".join([*top, *map(line, rows)]))
    return "\n\n".join(blocks)


def machine() -> str:
    """Return the hardware and the versions, as a sentence."""
    processor, details = platform.processor(), Path("/proc/cpuinfo")
    if details.exists():
        names = [row for row in details.read_text().splitlines() if "model name" in row]
        processor = names[0].split(":")[1].strip() if names else processor
    import xgboost

    libraries = [
        f"{name} {version(name)}" for name in ("numba", "numpy", SKLEARN, LIGHTGBM)
    ]
    return (
        f"Measured on {os.cpu_count()} cores ({processor}) under {platform.system()}, "
        f"with Python {platform.python_version()}, {', '.join(libraries)} "
        f"and XGBoost {xgboost.__version__}."
    )


def write_block(name: str, text: str) -> None:
    """Replace the text between the page's two comments that bear this name."""
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    before, rest = PAGE.read_text("utf-8").split(opening)
    PAGE.write_text(
        f"{before}{opening}\n{text}\n{closing}{rest.split(closing)[1]}", "utf-8"
    )


def draw_chart(name: str, races: Sequence[Race]) -> None:
    """Save a bar chart of one section's speed-ups for the book."""
    import matplotlib.pyplot as plt

    from cartlit.display.palette import class_colour
    from cartlit.display.style import use_book_style

    use_book_style()
    bars = [(race, peer) for race in races for peer in race.peers]
    figure, axes = plt.subplots(figsize=(7.5, 1 + 0.26 * len(bars)))
    for index, peer in enumerate((SKLEARN, XGBOOST, RPART)):
        if places := [place for place, bar in enumerate(bars) if bar[1] == peer]:
            lengths = [bars[place][0].speed_up(peer) for place in places]
            drawn = axes.barh(places, lengths, color=class_colour(index), label=peer)
            axes.bar_label(drawn, fmt="%.0f×", padding=3)
    labels = [race.work * (peer == next(iter(race.peers))) for race, peer in bars]
    axes.set_yticks(range(len(bars)), labels)
    axes.set(xlabel="Times faster than the peer", ylim=(len(bars) - 0.4, -0.6))
    axes.margins(x=0.1)
    axes.legend(loc="lower right")
    figure.savefig(BOOK / "_static" / f"{name}.svg", metadata={"Date": None})
