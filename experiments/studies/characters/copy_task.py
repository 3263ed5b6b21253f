"""Whether char2char can copy random strings, by the size of its alphabet (section 5.1)."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup
from pydantic import Field

from ....core.models import ModelFolder
from ....core.reporting.charts import line_chart
from ....core.settings import Settings
from ....core.unknowns import UNKNOWN_MARK, UNKNOWN_TOKEN, Verbatim
from ....evaluation import formulas
from ....evaluation.bootstrap import Figure
from ..findings import Cell, Findings, Table
from ..runs import Run, trained, write_corpus
from ..workspace import Workspace
from .copy_reading import PLAIN, REPLACED, TABLE_6, UNKNOWNS, reading_table
from .copy_strings import IN_TEST, OUT_TEST, Strings
from .measures import BLEU, cell, resampled
from .translations import kept_verbatim

_Copies = Mapping[int, Sequence[Verbatim]]  # of one test, by the size of the vocabulary
_Figures = Mapping[tuple[str, str], Mapping[int, Figure]]  # by test and measure, then by size


class CopyRecipe(Settings):
    training: dict[str, Any]
    vocabularies: tuple[int, ...] = Field(min_length=1)  # the baseline first
    strings: Strings = Strings()
    beam: int = Field(4, ge=1, le=16)


RECIPE = CopyRecipe


def run(space: Workspace, recipe: CopyRecipe) -> Findings:
    runs, tests = copy_runs(space, recipe), recipe.strings.tests()
    by_name = trained(space, list(runs.values()))
    models = {size: by_name[own.name] for size, own in runs.items()}
    copies = {
        test: {
            size: kept_verbatim(space, model, texts, recipe.beam) for size, model in models.items()
        }
        for test, texts in tests.items()
    }
    figures = {
        (test, measure): by_size
        for test, texts in tests.items()
        for measure, by_size in _figures(copies[test], texts).items()
    }
    return Findings(
        "The copy task",
        _lead(recipe, next(iter(models.values()))),
        [_score_table(figures), _damage_table(models, copies, tests), reading_table()],
        {"BLEU with unknown tokens replaced": _chart(figures)},
    )


def copy_runs(space: Workspace, recipe: CopyRecipe) -> dict[int, Run]:
    corpus = write_corpus(space, "copy", recipe.strings.corpus())
    return {
        size: Run.of(
            f"copy-{size}", corpus, recipe.training, {"tokenizer": {"max_characters": size}}
        )
        for size in recipe.vocabularies
    }


def character_bleu(outputs: Sequence[str], texts: Sequence[str]) -> Figure:
    """With a space after each character, and unknown ones written out as the paper's were."""
    spaced = (" ".join(output).replace(UNKNOWN_MARK, UNKNOWN_TOKEN) for output in outputs)
    return BLEU.of(spaced, map(" ".join, texts))


def _percent(counts: Sequence[tuple[int, int]]) -> Figure:
    return resampled([(100 * part, whole) for part, whole in counts], formulas.ratio)


def _figures(copies: _Copies, texts: Sequence[str]) -> dict[str, dict[int, Figure]]:
    return {
        UNKNOWNS: {
            s: _percent([(c.unknowns, len(c.text)) for c in own]) for s, own in copies.items()
        },
        PLAIN: {s: character_bleu([c.text for c in own], texts) for s, own in copies.items()},
        REPLACED: {
            s: character_bleu([c.replaced for c in own], texts) for s, own in copies.items()
        },
    }


def _score_table(figures: _Figures) -> Table:
    sizes = list(figures[IN_TEST, PLAIN])
    rows: list[list[str | Cell]] = []
    for (test, measure), by_size in figures.items():
        baseline = None if measure == UNKNOWNS else by_size[sizes[0]]
        rows.append([test, measure, "ours", *(cell(own, baseline) for own in by_size.values())])
        if paper := TABLE_6.get((test, measure)):
            rows.append([test, measure, "paper", *(Cell(paper.get(size)) for size in sizes)])
    return Table(
        "copies",
        "Copies by the size of the vocabulary (table 6)",
        ["Test", "Measure", "Origin", *map(str, sizes)],
        rows,
        f"The baseline is the vocabulary of {sizes[0]}.",
    )


def _damage_table(
    models: Mapping[int, ModelFolder], copies: Mapping[str, _Copies], tests: Mapping[str, list[str]]
) -> Table:
    """The paper's claim that an unseen character spoils more than its own place."""
    seen = set("".join(tests[IN_TEST])).union(*map(_alphabet, models.values()))
    texts = tests[OUT_TEST]
    rows: list[list[str | Cell]] = []
    for touched in (True, False):
        counted = [seen.issuperset(text) != touched for text in texts]
        figures = [
            resampled(
                [
                    _in_place(copy.replaced, text, seen)
                    for copy, text in zip(own, texts, strict=True)
                ],
                formulas.ratio,
                counted=counted,
            )
            for own in copies[OUT_TEST].values()
        ]
        label = "with an unseen character" if touched else "without one"
        rows.append([label, Cell(sum(counted), 0), *(cell(own, figures[0]) for own in figures)])
    return Table(
        "damage",
        "Harm to the other characters of a string",
        ["Out-test strings", "Count", *map(str, models)],
        rows,
        "Of the characters that training showed, the percentage copied to the right place.",
    )


def _alphabet(model: ModelFolder) -> str:
    return model.manifest.tokenization.alphabet if model.manifest.tokenization else ""


def _in_place(output: str, text: str, seen: set[str]) -> tuple[int, int]:
    right = [output[at : at + 1] == letter for at, letter in enumerate(text) if letter in seen]
    return 100 * sum(right), len(right)


def _chart(figures: _Figures) -> Markup:
    lines = {}
    for test in (IN_TEST, OUT_TEST):
        ours = {size: figure.value for size, figure in figures[test, REPLACED].items()}
        for name, scores in ((test, ours), (f"{test}, paper", TABLE_6[test, REPLACED])):
            lines[name] = sorted(scores), [scores[size] for size in sorted(scores)]
    return line_chart(lines, "Characters in the vocabulary", "BLEU")


def _lead(recipe: CopyRecipe, model: ModelFolder) -> str:
    strings = recipe.strings
    return (
        f"char2char learns to copy random strings of {strings.shortest} to {strings.longest}"
        f" characters, drawn evenly from {strings.characters}; each model sees"
        f" {model.manifest.scores['examples']:,.0f}, with one seed. Characters outside its"
        f" vocabulary are the unknown token on both sides. Each test has {strings.test:,} new"
        f" strings. In the out-test, {strings.unseen_share:.0%} of the characters are among"
        f" {strings.out_characters - strings.characters} that training never showed; the uniform"
        f" out-test draws evenly from all {strings.out_characters}, which the paper's words allow"
        " and its figures do not. BLEU counts characters. Replacement takes the source's unknown"
        " characters in order, or by attention if the output has more or fewer."
    )
