"""The quality of `default` against its targets, and what each of its parts adds."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...assets import MODELS
from ...core.folders import check_replaceable
from ...core.reporting.hardware import usable_cores
from ...evaluation import Pair, Row, replay
from ...evaluation.metrics import METRICS
from ...pipeline import Pipeline, Query
from ...pipeline.variants import DEFAULT, Variant, Variants
from ...services.search.index_cache import index_of
from . import corrections
from .corrections import Corrections, score_corrections, texts_of
from .measuring_sets import FOREIGN, MeasuringSets
from .report import Line, Report, Table, at_least, at_most
from .rounds import Progress
from .symspell_peer import SymSpellPeer, frequency_list

_PLAIN = "plain-bpe"
_ABLATION = {
    _PLAIN: _PLAIN,
    "plain-bpe + corrector": "corrected-bpe",
    "corrector + phrase table, no neural model": "phrases-only",
    "default without the corrector": "uncorrected",
    DEFAULT: DEFAULT,
    "default with the character model": "default-char",
}
_JUDGED_TARGETS = {"es": 0.340, "fr": 0.317, "de": 0.317}
_EQUAL_TARGETS = {"es": 0.85, "fr": 0.80}
_NDCG_TARGETS = {"es": 0.95, "fr": 0.92}
_CHRF_TARGETS = {"es": 68, "fr": 65}


def measure_quality(
    sets: MeasuringSets, ablation: bool, out: Path | None, progress: Progress
) -> Report:
    if out:
        check_replaceable(out, corrections.KIND)
    bench = _Bench(sets, progress)
    lines = [*bench.relevance(), *bench.spelling(), *bench.robustness(), *bench.translation()]
    lines += bench.english()
    tables = {"What each part adds": bench.ablation()} if ablation else {}
    if ablation or out:
        curves = bench.curves()
        tables["The corrector at each threshold"] = corrections.curves_table(curves)
        if out:
            corrections.write_charts(out, curves)
    sizes = ", ".join(f"{len(pairs):,} {code}" for code, pairs in sets.typed.items())
    notes = [
        f"Rows: {sizes}, {len(sets.judged['en']):,} judged, {len(sets.german_words):,} German"
        f" words. The shipped threshold is {bench.shipped.threshold:g}.",
        "SymSpell has the 50,000 commonest words of our speller; in English, of the catalog.",
        "Precision is the share of changed queries that became right; recall, of misspelled ones.",
    ]
    return Report(lines, tables, notes)


class _Bench:
    def __init__(self, sets: MeasuringSets, progress: Progress) -> None:
        self._sets, self._progress = sets, progress
        self.shipped = Variants().by_name[DEFAULT]
        self._thresholds = sorted({*corrections.THRESHOLDS, self.shipped.threshold})
        self._general = self._open(sets.general_catalog)
        self._judged = self._open(sets.judged_catalog)
        self._replayed: dict[tuple[str, str, str], list[Row]] = {}

    def relevance(self) -> Iterator[Line]:
        english = self._figure("judged_ndcg", "judged", "en")
        yield Line("Judged nDCG@16, en", english)
        for code, target in _JUDGED_TARGETS.items():
            ours = self._figure("judged_ndcg", "judged", code)
            yield Line(f"Judged nDCG@16, {code}", ours, english, "English", at_least(target))

    def spelling(self) -> Iterator[Line]:
        for code in ("es", "fr"):
            ours, peer = self._beside_symspell(self._sets.typed[code], code)
            yield Line(f"Fixed exactly, {code}", ours.fixed, peer.fixed, "SymSpell", at_least(0.7))
            beyond = ours.fixed_beyond_accents, peer.fixed_beyond_accents
            yield Line(f"Fixed beyond accents, {code}", *beyond, "SymSpell", at_least(0.42))
            yield Line(f"Damaged, {code}", ours.damaged, peer.damaged, "SymSpell", at_most(0.02))
        ours, peer = self._beside_symspell(self._sets.german_words, "de")
        yield Line("Fixed exactly, German words", ours.fixed, peer.fixed, "SymSpell")

    def robustness(self) -> Iterator[Line]:
        for code in ("es", "fr"):
            what = f"on misspelled rows, {code}"
            yield self._line(f"Equal {what}", "equal", "typed", code, _EQUAL_TARGETS[code])
            yield self._line(f"NDCG {what}", "ndcg", "typed", code, _NDCG_TARGETS[code])
        for code in FOREIGN:
            yield self._line(f"NDCG with a slipped letter, {code}", "ndcg", "slipped", code, 0.88)

    def translation(self) -> Iterator[Line]:
        for code, target in _CHRF_TARGETS.items():
            yield self._line(f"chrF, {code}", "chrf", "typed", code, target)
        for variant in (_PLAIN, "plain-char"):
            ours = self._figure("chrf", "typed", "es", variant)
            yield Line(f"chrF of {variant}, es", ours, target=at_least(62))

    def english(self) -> Iterator[Line]:
        ours, peer = self._beside_symspell(self._sets.typed["en"], "en")
        yield Line("Fixed exactly, en", ours.fixed, peer.fixed, "SymSpell", at_least(0.7))
        yield Line("Damaged, en", ours.damaged, peer.damaged, "SymSpell", at_most(0.03))
        yield self._line("NDCG on misspelled rows, en", "ndcg", "typed", "en", 0.9, "no corrector")

    def ablation(self) -> Table:
        columns = {
            **{f"Judged {code}": ("judged_ndcg", "judged", code) for code in FOREIGN},
            **{f"chrF {code}": ("chrf", "typed", code) for code in _CHRF_TARGETS},
            **{f"Slipped {code}": ("ndcg", "slipped", code) for code in FOREIGN},
        }
        rows = [
            [label, *(self._figure(*column, variant) for column in columns.values())]
            for label, variant in _ABLATION.items()
        ]
        return Table(["Variant", *columns], rows)

    def curves(self) -> corrections.Curves:
        self._progress("Correcting at each threshold")
        return {
            code: {t: self._corrections(pairs, code, t) for t in self._thresholds}
            for code, pairs in self._sets.typed.items()
        }

    def _open(self, catalog: Path) -> Pipeline:
        self._progress(f"Opening {catalog}")
        bundled = Pipeline.open(catalog, workers=usable_cores())
        variants = Variants()
        variants.by_name |= {
            "phrases-only": self._changed(translator=""),
            "uncorrected": self._changed(corrector=""),
            "default-char": self._changed(translator="{lang}-char"),
            **{
                f"threshold-{t}": self._changed(threshold=t, translator="", phrases="")
                for t in self._thresholds
            },
        }
        corrector, translator, searcher = bundled.stages.values()
        return Pipeline(corrector, translator, searcher, variants)

    def _changed(self, **fields: object) -> Variant:
        return self.shipped.model_copy(update=fields)

    def _line(
        self, what: str, metric: str, kind: str, code: str, target: float, peer: str = _PLAIN
    ) -> Line:
        ours, plain = (self._figure(metric, kind, code, name) for name in (DEFAULT, _PLAIN))
        return Line(what, ours, plain, peer, at_least(target))

    def _figure(self, name: str, kind: str, code: str, variant: str = DEFAULT) -> float | None:
        """As `score` has it, without the cost of the other figures and of resampling."""
        if (kind, code, variant) not in self._replayed:
            self._replay(kind == "judged" or code == "en", code, variant)
        metric, gains = METRICS[name], self._sets.judgments.gains
        counts = [
            metric.count(metric.case(row, gains.get(row.pair.query_id, {})))
            for row in self._replayed[kind, code, variant]
            if row.pair.misspelled or not metric.misspelled_only
        ]
        counted = [line for line in counts if line]
        return float(metric.formula(np.sum(counted, axis=0, dtype=float))) if counted else None

    def _replay(self, on_judged: bool, code: str, variant: str) -> None:
        """All of a language's sets on one catalog at once, for they share their right queries."""
        sets = self._sets
        kinds = {"judged": sets.judged} if on_judged else {"slipped": sets.slipped}
        if code in sets.typed and on_judged == (code == "en"):
            kinds["typed"] = sets.typed
        if variant not in _ABLATION.values():
            kinds.pop("slipped", None)
        self._progress(f"Replaying {variant}: {code}, {' and '.join(kinds)}")
        pairs = [pair for by_language in kinds.values() for pair in by_language[code]]
        pipeline = self._judged if on_judged else self._general
        rows = iter(replay(pipeline, pairs, code, variant, threads=usable_cores() + 1))
        for kind, by_language in kinds.items():
            self._replayed[kind, code, variant] = [next(rows) for _ in by_language[code]]

    def _corrections(self, pairs: Sequence[Pair], code: str, threshold: float) -> Corrections:
        pipeline = self._judged if code == "en" else self._general
        queries = [Query(text, code, f"threshold-{threshold}") for text in texts_of(pairs)]
        answers = pipeline.rewrite_batch(queries)
        return score_corrections(pairs, {a.query: a.corrected or a.query for a in answers})

    def _beside_symspell(self, pairs: Sequence[Pair], code: str) -> tuple[Corrections, Corrections]:
        self._progress(f"Correcting beside SymSpell: {code}")
        words = index_of(self._sets.judged_catalog) if code == "en" else MODELS / f"{code}-speller"
        peer = SymSpellPeer(frequency_list(words))
        theirs = score_corrections(pairs, {text: peer.correct(text) for text in texts_of(pairs)})
        return self._corrections(pairs, code, self.shipped.threshold), theirs
