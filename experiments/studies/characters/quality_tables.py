"""Systems side by side on every test set, with and without replacing their unknown tokens."""

from collections.abc import Mapping, Sequence

from ..findings import Cell, Table
from .measures import QUALITY, cell
from .published import BLEU_SETS
from .translations import Outputs, TextSet

_CAVEATS = {
    "BLEU": "BLEU takes each punctuation mark for a word. Where scores are low, copying one long"
    " run of marks is worth whole points, so read it beside chrF."
}


def quality_table(
    name: str,
    title: str,
    metric: str,
    systems: Sequence[Outputs],
    baseline: str,
    sets: Mapping[str, TextSet],
    published: Mapping[tuple[str, bool], Sequence[float]],
) -> Table:
    """Two rows a system, each held against the like row of the system named `baseline`."""
    measure, theirs = QUALITY[metric], BLEU_SETS if metric == "BLEU" else ()
    figures = {
        (outputs.system, outputs.replacing): [outputs.score(measure, s) for s in sets.values()]
        for system in systems
        for outputs in (system.unreplaced, system)
    }
    rows: list[list[str | Cell]] = []
    for (system, replacing), own in figures.items():
        paper = published.get((system, replacing), [None] * len(theirs))[: len(theirs)]
        ours = map(cell, own, figures[baseline, replacing])
        rows.append([system, "replaced" if replacing else "left", *ours, *map(Cell, paper)])
    copies = Outputs.copies(source for texts in sets.values() for source in texts.sources)
    copied = (copies.score(measure, texts) for texts in sets.values())
    untranslated = map(cell, copied, figures[baseline, True])
    rows.append([copies.system, "", *untranslated, *[Cell(None)] * len(theirs)])
    return Table(
        name,
        title,
        ["System", "Unknown tokens", *sets, *(f"Paper's {corpus}" for corpus in theirs)],
        rows,
        f"The baseline is {baseline}, with its unknown tokens treated alike. Queries are"
        " translated as typed, and scored without case or sentence punctuation."
        f" {_CAVEATS.get(metric, '')}".rstrip(),
    )
