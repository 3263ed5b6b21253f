"""The test sets of the French-English systems, and each system's translations of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pydantic import Field

from ....core.errors import InputError
from ....core.folders import fingerprint
from ....core.imported.model import open_neural
from ....core.models import ModelFolder
from ....core.neural import as_query
from ....core.unknowns import Verbatim, joined
from ....evaluation.bootstrap import Figure
from ....evaluation.pairs import read_pairs
from ....training.examples import Pair
from ..workspace import Workspace
from .measures import Measure
from .pieces import pieces_of
from .systems import SentenceCorpus, SystemsRecipe
from .ugc import FILES, Contrast, read_sentences

CLEAN, QUERIES = "Clean", "Queries"
TITLES = {
    "bilstm": "bi-LSTM",
    "transformer": "Transformer",
    "charcnn": "charCNN",
    "char2char": "char2char",
}


class TranslationRecipe(SystemsRecipe):
    beam: int = Field(4, ge=1)


class TextSet(NamedTuple):
    pairs: Sequence[Pair]
    queries: bool = False  # which are scored without case or sentence punctuation

    @property
    def sources(self) -> list[str]:
        return [source for source, _ in self.pairs]

    @property
    def references(self) -> list[str]:
        return [reference for _, reference in self.pairs]


@dataclass(frozen=True)
class Outputs:
    """One system's translations, by their source."""

    system: str
    verbatim: Mapping[str, Verbatim]
    replacing: bool = True  # its unknown tokens with text from the source

    @classmethod
    def copies(cls, sources: Iterable[str]) -> "Outputs":
        return cls("Untranslated source", {text: Verbatim(text, text, 0, 0) for text in sources})

    def __getitem__(self, source: str) -> str:
        output = self.verbatim[source]
        return output.replaced if self.replacing else output.text

    @property
    def unreplaced(self) -> "Outputs":
        return replace(self, replacing=False)

    def score(self, measure: Measure, texts: TextSet) -> Figure:
        outputs = [self[source] for source in texts.sources]
        if texts.queries:
            return measure.of(map(as_query, outputs), map(as_query, texts.references))
        return measure.of(outputs, texts.references)

    def contrast(self, measure: Measure, contrasts: Sequence[Contrast]) -> tuple[Figure, Figure]:
        """The scores without the noise and with it. A sentence's variants are drawn together."""
        clusters = [row.normalised[0] for row in contrasts]
        sides = [row.normalised for row in contrasts], [row.noisy for row in contrasts]
        normalised, noisy = (
            measure.of((self[s] for s, _ in pairs), (r for _, r in pairs), clusters)
            for pairs in sides
        )
        return normalised, noisy


class Testbed:
    """Reads its files at once, so that a faulty one is found before any training."""

    def __init__(self, space: Workspace, recipe: TranslationRecipe) -> None:
        self._space, self._beam = space, recipe.beam
        self.corpus = SentenceCorpus(space, recipe)
        self.clean = TextSet(self.corpus.test)
        self.ugc_files = {name: TextSet(read_sentences(space, name)) for name in FILES}
        # The files overlap.
        distinct = dict(pair for texts in self.ugc_files.values() for pair in texts.pairs)
        self.ugc = TextSet(list(distinct.items()))

    def test_sets(self) -> dict[str, TextSet]:
        path = self._space.input("pairs/fr.tsv")
        queries = [(pair.typed, pair.reference) for pair in read_pairs(path) if pair.reference]
        if not queries:
            raise InputError(f"{path} has no query with a reference")
        return {CLEAN: self.clean, **self.ugc_files, QUERIES: TextSet(queries, queries=True)}

    def batches(self, sets: Mapping[str, TextSet]) -> list[list[str]]:
        """The sources of `test_sets`, with the UGC as one."""
        return [texts.sources for texts in (sets[CLEAN], self.ugc, sets[QUERIES])]

    def outputs(self, system: str, model: ModelFolder, *sets: Sequence[str]) -> Outputs:
        """Each of `sets` is translated once by a model, whichever study asks first."""
        verbatim: dict[str, Verbatim] = {}
        for sources in sets:
            cut = {source: pieces_of(source, self.corpus.longest) for source in sources}
            translated = self._translated(model, sorted({p for own in cut.values() for p in own}))
            verbatim |= {s: joined([translated[p] for p in own]) for s, own in cut.items()}
        return Outputs(system, verbatim)

    @property
    def method(self) -> str:
        """For a report's opening lines."""
        longest, sources = self.corpus.longest, self.ugc.sources
        cut = sum(len(source) > longest for source in sources)
        shared = sum(len(texts.pairs) for texts in self.ugc_files.values()) - len(sources)
        return (
            f"The models learn from {len(self.corpus.train):,} clean French-English sentences, one"
            f" seed each, and translate at beam {self._beam}. The user-generated content (UGC) is"
            f" {len(sources):,} sentences, {shared:,} of which are in both the PFSMB subset and"
            " PMUMT. The subset holds the best and worst sentences of the paper's own systems, so"
            f" it is no fair sample. No training source is over {longest} characters: a longer"
            f" input ({cut:,} of the UGC) is cut at punctuation, failing that at spaces, in the"
            " same way for every system, and its pieces are translated apart."
        )

    def _translated(self, model: ModelFolder, pieces: Sequence[str]) -> dict[str, Verbatim]:
        outputs = kept_verbatim(self._space, model, pieces, self._beam)
        return dict(zip(pieces, outputs, strict=True))


def kept_verbatim(
    space: Workspace, model: ModelFolder, texts: Sequence[str], beam: int
) -> list[Verbatim]:
    name = f"{model.name}-outputs-{fingerprint(model.fingerprint, beam, texts)}"
    rows = space.kept(name, lambda: open_neural(model).translate_verbatim(texts, beam))
    return [Verbatim(*row) for row in rows]


def both_sides(contrasts: Sequence[Contrast]) -> list[str]:
    return [source for row in contrasts for source, _ in (row.noisy, row.normalised)]
