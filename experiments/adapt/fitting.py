"""From a catalog and a log to a variant folder."""

import logging
import math
import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from random import Random
from typing import Any

from ...core.errors import InputError
from ...core.languages import language
from ...core.lexicon import LEXICON_FILE, Lexicon
from ...core.models import Credit, ModelFolder, writing_model
from ...core.phrases import PHRASES_FILE, write_phrases
from ...core.reporting.spreadsheet import write_csv
from ...core.stages import MAX_BATCH
from ...evaluation.logs.reader import read_log
from ...pipeline import Pipeline
from ...pipeline.answers import Query
from ...pipeline.routes import AUTO
from ...pipeline.variants import DEFAULT
from ...services.search.index import Index
from ...services.search.index_cache import index_of
from ...services.search.opensearch.location import is_in_opensearch
from .back_translation import BackTranslator
from .folder import SHEET_FILE, write_variant_file, writing_variant
from .held_out import Figure, measure, worsened
from .phrase_table import LogReader, Store, fit_table
from .rows import read_store_pairs, split
from .senses import Table
from .spellings import Logged, as_meant, store_words, write_fitted_speller
from .titles import Titles

log = logging.getLogger(__name__)

_MOST_TITLES = 200_000  # of a larger catalog, an even sample
_MOST_BACK_TRANSLATED = 10_000
_PAIR_REPEATS = 3
_LEAST_HELD_OUT = 20  # fewer rows could not show that fine-tuning did harm
_SHEET_ROWS = 500
_STORE_CREDIT = Credit(name="A store's catalog, query log and pairs", licence="the store's own")


@dataclass(frozen=True)
class Inputs:
    catalog: Path
    log: Path
    lang: str
    pairs: Path | None = None
    glossary: Path | None = None


def adapt(inputs: Inputs, out: Path, tune_seconds: float, threads: int) -> dict[str, Any]:
    """Write the variant, and return its report."""
    report: dict[str, Any] = {}
    with writing_variant(out, report) as draft:
        report |= _Fitting(inputs, draft).run(tune_seconds, threads)
    return report


class _Fitting:
    def __init__(self, inputs: Inputs, draft: Path) -> None:
        self._inputs, self._draft = inputs, draft
        pairs = read_store_pairs(inputs.pairs) if inputs.pairs else []
        self._learned, self._held_out = split(read_log(inputs.log).counts, pairs)
        self._index = index_of(inputs.catalog)
        if is_in_opensearch(self._index):
            raise InputError(f"{inputs.catalog} keeps its titles in OpenSearch: give the catalog")
        if inputs.lang.lower() == AUTO:
            raise InputError("a variant is fitted for one language: name it with --lang")
        self._shipped = self._open(DEFAULT)
        self._route = self._shipped.routes.find(DEFAULT, inputs.lang)
        self._models = self._shipped.variants.model_store()
        index, catalog = Index(self._index), Lexicon(self._index / LEXICON_FILE)
        sample = range(0, len(index), math.ceil(len(index) / _MOST_TITLES))
        titles = Titles((index.fields["title"][at] for at in sample), catalog.language)
        glossary = self._shipped.glossary
        self._store = Store(language(self._route.language), catalog, titles, glossary)

    def run(self, tune_seconds: float, threads: int) -> dict[str, Any]:
        route, store, pairs = self._route, self._store, self._learned.pairs
        log.info("reading %d queries with the shipped models", len(self._learned.searches))
        logged = self._read(self._learned.searches)
        shipped = self._models.get(route.spellers[0])
        words = store_words(logged, pairs, Lexicon(shipped.path / LEXICON_FILE), store.catalog)
        logged = [as_meant(row, words) for row in logged]
        with self._writing(shipped) as folder:
            write_fitted_speller(shipped.path, folder, logged, pairs, words)
        speller = Lexicon(self._draft / shipped.name / LEXICON_FILE)

        translates = route.language != store.catalog.language
        translator, phrases = route.models(route.language) if translates else ("", "")
        names = {"corrector": shipped.name, "translator": translator, "phrases": phrases}
        write_variant_file(
            self._draft, route.variant.model_copy(update=names | {"language": route.language})
        )
        report: dict[str, Any] = {
            "language": route.language,
            "queries": len(logged),
            "pairs": len(pairs),
            "new_words": sorted(words),
        }
        if translates:
            log.info("fitting the phrase table to %d titles", len(store.titles.texts))
            shipped = self._models.get(phrases)
            fitted = fit_table(shipped.path, store, logged, pairs, speller)
            with self._writing(shipped) as folder:
                write_phrases(folder / PHRASES_FILE, fitted.entries)
            whole_log = logged + [as_meant(r, words) for r in self._read(self._held_out.searches)]
            report |= {
                "cognates": fitted.cognates,
                "new_phrases": fitted.new_phrases,
                "untranslated": self._write_sheet(self._draft / phrases, whole_log),
                "fine_tuning": self._why_not_tune(tune_seconds)
                or self._tune(translator, fitted.entries, speller, logged, tune_seconds, threads),
            }
        before = measure(self._shipped, DEFAULT, self._held_out, store.titles)
        after = self._measure_draft()
        report["held_out"] = {
            name: {"before": round(value, 4), "after": round(after[name].value, 4), "rows": rows}
            for name, (value, rows) in before.items()
        }
        return report

    def _open(self, variant: str | Path) -> Pipeline:
        lang, glossary = self._inputs.lang, self._inputs.glossary
        return Pipeline.open(
            self._index, lang=lang, variants=[variant], glossary=glossary, device="cpu"
        )

    def _read(self, searches: dict[str, int]) -> list[Logged]:
        """Without the queries that are refused, or typed in the catalog's language instead."""
        queries = list(map(Query, searches))
        return [
            Logged(answer.query, searches[answer.query], answer.corrected, answer.translation)
            for at in range(0, len(queries), MAX_BATCH)
            for answer in self._shipped.rewrite_batch(queries[at : at + MAX_BATCH])
            if not answer.error and answer.language == self._route.language
        ]

    def _writing(self, shipped: ModelFolder) -> AbstractContextManager[Path]:
        credits = (*shipped.manifest.training_data, _STORE_CREDIT)
        manifest = shipped.manifest.model_copy(update={"training_data": credits, "scores": {}})
        return writing_model(self._draft / shipped.name, manifest)

    def _measure_draft(self) -> dict[str, Figure]:
        return measure(
            self._open(self._draft), self._draft.name, self._held_out, self._store.titles
        )

    def _write_sheet(self, phrases: Path, logged: Sequence[Logged]) -> list[str]:
        found = LogReader(phrases, self._store).untranslated(logged)[:_SHEET_ROWS]
        rows = ((word, "", searches, example) for word, searches, example in found)
        write_csv(self._draft / SHEET_FILE, ("source", "target", "searches", "example"), rows)
        return [row.word for row in found]

    def _why_not_tune(self, seconds: float) -> str:
        if not seconds:
            return "skipped: --tune-seconds is 0"
        if not find_spec("torch"):
            return "skipped: it needs the train extra, as in pip install '.[train]'"
        if len(self._held_out.searches) + len(self._held_out.pairs) < _LEAST_HELD_OUT:
            return f"skipped: fewer than {_LEAST_HELD_OUT} rows are held out to check it on"
        return ""

    def _tune(
        self,
        name: str,
        table: Table,
        speller: Lexicon,
        logged: Sequence[Logged],
        seconds: float,
        threads: int,
    ) -> str:
        """What came of it. The model stays only if no held-out figure is the worse for it."""
        from ...training.tuning import fine_tune

        rng = Random(0)
        examples = BackTranslator(table, self._store, speller).pairs(_MOST_BACK_TRANSLATED, rng)
        given = [(pair.right, pair.reference) for pair in self._learned.pairs if pair.reference]
        examples += given * _PAIR_REPEATS
        if not examples:
            return "skipped: the catalog has no common phrase, and no pair has a translation"
        # The model's own translations of real queries, so that it does not forget their shape.
        own = [(row.corrected, row.translation) for row in logged if row.translation]
        examples += rng.sample(own * _PAIR_REPEATS, min(len(own) * _PAIR_REPEATS, len(examples)))
        untuned, shipped = self._measure_draft(), self._models.get(name)
        log.info("fine-tuning on %d examples, for up to %g seconds", len(examples), seconds)
        with self._writing(shipped) as folder:
            seen = fine_tune(shipped, examples, folder, seconds, threads)
        if worse := worsened(untuned, self._measure_draft()):
            shutil.rmtree(self._draft / name)
            return f"dropped after {seen} examples: it made {', '.join(worse)} worse"
        return f"kept after {seen} examples"
