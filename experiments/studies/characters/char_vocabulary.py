"""Tables 7 and 8, figures 2 and 3: does a smaller alphabet make char2char more robust?"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set

import numpy as np
from markupsafe import Markup

from ....core.reporting.charts import bar_chart
from ....evaluation.bootstrap import Figure
from ....training.sources import held_out
from ..findings import Cell, Findings, Table
from ..runs import trained
from ..workspace import Workspace
from . import published
from .measures import BLEU, CHRF, LENGTH_RATIO, QUALITY, cell, figure_of, loss_cell, percent_lost
from .quality_tables import quality_table
from .systems import alphabet_runs, architecture_runs
from .translations import TITLES, Outputs, Testbed, TextSet, TranslationRecipe

RECIPE = TranslationRecipe

_FULL = TITLES["char2char"]
_PEERS = ("transformer", "bilstm")
_MOST_UNSEEN = 2  # sentences with more are too few for a group of their own
_OPENING = 20  # letters: the two files hold some sentences with and without their last words


def run(space: Workspace, recipe: TranslationRecipe) -> Findings:
    bed = Testbed(space, recipe)
    sets, capped = bed.test_sets(), alphabet_runs(space, recipe)
    peers = {TITLES[r.name]: r for r in architecture_runs(space, recipe) if r.name in _PEERS}
    full = max(capped)
    runs = {_FULL if size == full else f"{_FULL}, {size}": run for size, run in capped.items()}
    models = trained(space, [*runs.values(), *peers.values()])

    seen = {" "}.union(*map("".join, bed.corpus.train))
    groups = by_unseen(bed.ugc, seen)
    affected = TextSet([pair for pair in bed.ugc.pairs if not seen.issuperset(pair[0])])
    texts = *bed.batches(sets), [_only(seen, source) for source in affected.sources]
    systems = [bed.outputs(title, models[r.name], *texts) for title, r in (runs | peers).items()]
    sizes = systems[: len(runs)]

    paper = {(f"{_FULL}, {size}", False): bleu for size, bleu in published.ALPHABETS.items()}
    compared = sizes, _FULL, sets, published.ARCHITECTURES | paper
    return Findings(
        "Size of the alphabet",
        f"char2char with all {full} characters of its corpus, and with only the most frequent."
        " The others become the unknown token, which a model so learns to read and to write. The"
        " verdicts cover the choice of test sentences, not the luck of a training run: differences"
        " on clean text, where a cap touches few sentences, show how large that is."
        " The paper does not say whether its table 7 replaces unknown tokens: its figures stand"
        f" in the rows that do not. {bed.method}",
        [
            quality_table("bleu", "BLEU by alphabet (table 7)", "BLEU", *compared),
            quality_table("chrf", "chrF by alphabet", "chrF", *compared),
            _blind_table(systems, sizes, bed.ugc),
            _unseen_table(systems, groups, seen),
            _harm_table(systems, affected, seen),
            _length_table(systems, sets),
        ],
        dict(_charts(systems, groups, bed.ugc)),
    )


def halves(texts: TextSet) -> tuple[TextSet, TextSet]:
    """One to choose on and a blind one. Sentences that open alike fall in the same half."""
    parts: tuple[list[tuple[str, str]], ...] = [], []
    for pair in texts.pairs:
        opening = "".join(filter(str.isalpha, pair[0].casefold()))[:_OPENING]
        parts[held_out(opening, 2)].append(pair)
    return TextSet(parts[0]), TextSet(parts[1])


def by_unseen(texts: TextSet, seen: Set[str]) -> dict[str, TextSet]:
    """By how many characters of the source are not among `seen`."""
    names = [*map(str, range(_MOST_UNSEEN)), f"{_MOST_UNSEEN} or more"]
    groups: dict[str, list[tuple[str, str]]] = {name: [] for name in names}
    for pair in texts.pairs:
        unseen = sum(character not in seen for character in pair[0])
        groups[names[min(unseen, _MOST_UNSEEN)]].append(pair)
    return {name: TextSet(pairs) for name, pairs in groups.items()}


def _only(seen: Set[str], text: str) -> str:
    return "".join(character for character in text if character in seen)


def _against_first(columns: Sequence[Sequence[Figure]]) -> list[list[Cell]]:
    return [list(map(cell, row, columns[0])) for row in columns]


def _blind_table(systems: Sequence[Outputs], sizes: Sequence[Outputs], ugc: TextSet) -> Table:
    choosing, blind = halves(ugc)
    chosen = max(sizes, key=lambda system: system.score(CHRF, choosing).value)
    columns = (CHRF, choosing), (CHRF, blind), (BLEU, blind)
    cells = _against_first([[system.score(*column) for column in columns] for system in systems])
    return Table(
        "blind",
        "The chosen alphabet on blind UGC (table 8)",
        ["System", "Chosen", "chrF to choose by", "Blind chrF", "Blind BLEU", "Paper's blind BLEU"],
        [
            [s.system, "yes" * (s is chosen), *own, Cell(published.BLIND.get(s.system))]
            for s, own in zip(systems, cells, strict=True)
        ],
        f"The UGC is split by a hash: {len(choosing.pairs):,} sentences choose the alphabet, and"
        f" {len(blind.pairs):,} are blind. The paper chooses by BLEU, which one sentence can sway"
        f" here. Unknown tokens are replaced. The baseline is {_FULL}.",
    )


def _unseen_table(
    systems: Sequence[Outputs], groups: Mapping[str, TextSet], seen: Set[str]
) -> Table:
    columns = {
        f"{metric}: {name}": (measure, texts)
        for metric, measure in QUALITY.items()
        for name, texts in groups.items()
    }
    cells = _against_first([[s.score(*column) for column in columns.values()] for s in systems])
    sentences = ", ".join(f"{len(texts.pairs):,} with {name}" for name, texts in groups.items())
    unseen = Counter(c for t in groups.values() for c in "".join(t.sources) if c not in seen)
    commonest = " ".join(character for character, _ in unseen.most_common(5)) or "none"
    return Table(
        "unseen",
        "Quality by number of unseen characters (figure 2)",
        ["System", *columns],
        [[system.system, *own] for system, own in zip(systems, cells, strict=True)],
        f"UGC sentences by their characters that the training corpus lacks: {sentences}. The"
        f" commonest are {commonest}. Unknown tokens are replaced. The baseline is {_FULL}.",
    )


def _harm_table(systems: Sequence[Outputs], affected: TextSet, seen: Set[str]) -> Table:
    references = [_only(seen, reference) for reference in affected.references]
    rows: list[list[str | Cell]] = []
    for system in systems:
        written = [_only(seen, system[source]) for source in affected.sources]
        deleted = [_only(seen, system[_only(seen, source)]) for source in affected.sources]
        before, after = CHRF.of(deleted, references), CHRF.of(written, references)
        lost = loss_cell(percent_lost(before, after))
        rows.append([system.system, cell(before), cell(after), lost])
    return Table(
        "harm",
        "What an unseen character does to the rest of its sentence",
        ["System", "chrF without it", "chrF with it", "Lost %"],
        rows,
        "Sentences with unseen characters differ from the others in more ways than that. So these"
        f" {len(references):,} are translated again with the characters deleted, which are also"
        " left out of all that is scored. The baseline is no loss.",
    )


def _length_table(systems: Sequence[Outputs], sets: Mapping[str, TextSet]) -> Table:
    def off(ratio: Figure) -> Figure:
        return figure_of(abs(ratio.value - 1), np.abs(ratio.resampled - 1), ratio.rows)

    ratios = [[system.score(LENGTH_RATIO, texts) for texts in sets.values()] for system in systems]
    errors = [list(map(off, own)) for own in ratios]
    rows: list[list[str | Cell]] = []
    for system, own, own_errors in zip(systems, ratios, errors, strict=True):
        cells = [
            Cell(cell(ratio).value, 3, cell(error, usual, lower_is_better=True).verdict)
            for ratio, error, usual in zip(own, own_errors, errors[0], strict=True)
        ]
        rows.append([system.system, *cells])
    return Table(
        "length",
        "Length ratio (figure 3)",
        ["System", *sets],
        rows,
        "Words written for each word of the references, with unknown tokens replaced. Better is"
        f" nearer to 1. The baseline is {_FULL}.",
    )


def _charts(
    systems: Sequence[Outputs], groups: Mapping[str, TextSet], ugc: TextSet
) -> Iterator[tuple[str, Markup]]:
    shown = [system for system in systems if system.system != TITLES["bilstm"]]
    for metric, measure in QUALITY.items():
        bars = {s.system: [s.score(measure, t).value for t in groups.values()] for s in shown}
        chart = bar_chart(list(groups), bars, "unseen characters in the sentence", metric)
        yield f"{metric} by number of unseen characters (figure 2)", chart
    ratios = {"UGC": [system.score(LENGTH_RATIO, ugc).value for system in shown]}
    names = [system.system for system in shown]
    yield "Length ratio (figure 3)", bar_chart(names, ratios, "system", "output / reference")
