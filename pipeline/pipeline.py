"""Correct, translate, search: the one path that every interface runs."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..assets import DEMO_CATALOG
from ..core.errors import DeadlineError, InputError, ShopglotError, UnavailableError
from ..core.glossary import Glossary
from ..core.query import Token, parse, render
from ..core.stages import (
    MAX_BATCH,
    CorrectionTask,
    Corrector,
    Searcher,
    SearchTask,
    Snapshot,
    Stage,
    TranslationTask,
    Translator,
)
from ..core.text import normalise
from .answers import Answer, Query, SearchService, accepted
from .engine_query import check_fields
from .guesses import guess_groups
from .routes import Route, Routes
from .variants import DEFAULT, Variants

if TYPE_CHECKING:
    from ..services.search.engine import BackendName

log = logging.getLogger(__name__)
Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(slots=True)
class _Work:
    """A query on its way through the stages."""

    query: Query
    answer: Answer
    route: Route
    tokens: tuple[Token, ...]


class Pipeline(SearchService):
    def __init__(
        self,
        corrector: Corrector,
        translator: Translator,
        searcher: Searcher,
        variants: Variants | None = None,
        glossary: Glossary | None = None,
        lang: str = "es",
    ) -> None:
        """The stages may be engines or clients. `lang` is for queries that name none."""
        self._corrector, self._translator, self._searcher = corrector, translator, searcher
        self.stages: dict[str, Stage[Any, Any]] = {
            "corrector": corrector,
            "translator": translator,
            "search": searcher,
        }
        self.variants = variants or Variants()
        self.glossary = glossary or Glossary()
        self.lang = lang
        self.snapshots: dict[str, Snapshot] = {}
        self.adopt({name: stage.snapshot() for name, stage in self.stages.items()})

    @classmethod
    def open(
        cls,
        catalog: str | Path | None = None,
        *,
        lang: str = "es",
        variants: Iterable[str | Path] = (),
        glossary: str | Path | None = None,
        device: str = "auto",
        backend: "BackendName" = "kernel",
        workers: int = 1,
    ) -> "Pipeline":
        """All three stages in this process, on a catalog file or an index; the demo's if none.

        Models load when first used. `variants` adds folders to the bundled ones, by their names.
        """
        from ..services.corrector.engine import CorrectorEngine
        from ..services.search.engine import SearchEngine
        from ..services.search.index_cache import index_of
        from ..services.translator.engine import TranslatorEngine

        known, entries = Variants(variants), Glossary.read(Path(glossary)) if glossary else None
        models, index = known.model_store(), index_of(Path(catalog or DEMO_CATALOG))
        searcher = SearchEngine(index, backend)
        translator = TranslatorEngine(models, index, device, workers)
        return cls(CorrectorEngine(models, index), translator, searcher, known, entries, lang)

    def adopt(self, snapshots: dict[str, Snapshot]) -> None:
        """Take note of what some of the stages have loaded now."""
        if (merged := self.snapshots | snapshots) != self.snapshots:
            self.routes = Routes(self.variants.by_name, merged, self.lang)
            self.snapshots = merged

    def search_batch(self, queries: Sequence[Query], deadline: float | None = None) -> list[Answer]:
        answers = []
        for at in range(0, len(queries), MAX_BATCH):
            batch = queries[at : at + MAX_BATCH]
            rewrites = self.rewrite_batch(batch, deadline)
            self.retrieve(batch, rewrites, deadline)
            answers += rewrites
        return answers

    def rewrite(
        self,
        text: str,
        lang: str = "",
        variant: str = "",
        *,
        fields: Sequence[str] = (),
        key: str = "",
    ) -> Answer:
        check_fields(fields)
        return accepted(self.rewrite_batch([Query(text, lang, variant)])[0]).for_fields(fields)

    def rewrite_batch(
        self, queries: Sequence[Query], deadline: float | None = None
    ) -> list[Answer]:
        answers = [Answer(query.text, variant=query.variant or DEFAULT) for query in queries]
        works = []
        for query, answer in zip(queries, answers, strict=True):
            try:
                route = self.routes.find(query.variant, query.lang)
                answer.language = route.language
                works.append(_Work(query, answer, route, self.glossary.mark(parse(query.text))))
            except InputError as error:
                answer.error = str(error)
        self._correct([work for work in works if work.route.spellers], deadline)
        for work in works:
            work.answer.corrected = render(work.tokens)
            work.answer.translation = render(
                t._replace(text=t.target) if t.target else t for t in work.tokens
            )
        native = self.routes.catalog_language
        for work in works:
            if work.answer.language == native and work.route.variant.phrases:
                work.answer.groups = guess_groups(work.tokens, native)
        self._translate(
            [w for w in works if w.answer.language != native and not w.answer.error], deadline
        )
        return answers

    def retrieve(
        self, queries: Sequence[Query], rewrites: Sequence[Answer], deadline: float | None = None
    ) -> None:
        """Add the products to rewritten queries."""
        tasks, answers = [], []
        for query, answer in zip(queries, rewrites, strict=True):
            if not answer.error:
                try:
                    tasks.append(_search_task(query, answer))
                    answers.append(answer)
                except InputError as error:
                    answer.error = str(error)
        for at, hits in self._run("search", self._searcher, tasks, answers, deadline):
            answers[at].product_ids, answers[at].titles = hits.product_ids, hits.titles
            answers[at].scores = hits.scores
            answers[at].notes += [f"search: {note}" for note in hits.notes]

    def _correct(self, works: Sequence[_Work], deadline: float | None) -> None:
        tasks = [
            CorrectionTask(w.tokens, w.route.spellers, w.route.threshold, w.query.explain)
            for w in works
        ]
        answers = [work.answer for work in works]
        for at, correction in self._run("corrector", self._corrector, tasks, answers, deadline):
            # A misspelled glossary entry shows only now.
            works[at].tokens = self.glossary.mark(correction.tokens)
            answers[at].language = correction.language
            answers[at].notes += [f"corrector: {note}" for note in correction.notes]

    def _translate(self, works: Sequence[_Work], deadline: float | None) -> None:
        works = [work for work in works if any(work.route.models(work.answer.language))]
        tasks = [
            TranslationTask(
                w.tokens, *w.route.models(w.answer.language), w.route.variant.beam, w.query.explain
            )
            for w in works
        ]
        answers = [work.answer for work in works]
        for at, translation in self._run("translator", self._translator, tasks, answers, deadline):
            answer = answers[at]
            answer.translation, answer.groups = translation.text, translation.groups
            answer.model_tokens = translation.model_tokens
            answer.notes += [f"translator: {note}" for note in translation.notes]

    def _run(
        self,
        name: str,
        stage: Stage[Task, Result],
        tasks: Sequence[Task],
        answers: Sequence[Answer],
        deadline: float | None,
        offset: int = 0,
    ) -> Iterator[tuple[int, Result]]:
        """Each task's place and result. A task without one has its answer degraded or refused."""
        if not tasks:
            return
        started = time.perf_counter()
        try:
            reply = stage.run(tasks, deadline)
        except UnavailableError as error:
            if deadline and time.monotonic() >= deadline:
                raise DeadlineError(f"the deadline passed in the {name}") from error
            if name == "search":
                raise
            for answer in answers:
                answer.degraded = True
            return
        except Exception as error:
            if len(tasks) > 1:  # halve the batch until the query at fault stands alone
                half = len(tasks) // 2
                yield from self._run(name, stage, tasks[:half], answers[:half], deadline, offset)
                yield from self._run(
                    name, stage, tasks[half:], answers[half:], deadline, offset + half
                )
            elif isinstance(error, ShopglotError):
                answers[0].error = str(error)
            else:
                log.exception("the %s failed on a query", name)
                answers[0].error = f"the {name} failed on this query"
            return
        elapsed = 1000 * (time.perf_counter() - started)
        for at, (answer, result) in enumerate(zip(answers, reply.results, strict=True), offset):
            answer.timings_ms[name] = elapsed
            answer.fingerprints[name] = reply.fingerprint
            yield at, result


def _search_task(query: Query, rewrite: Answer) -> SearchTask:
    selection = query.selection.checked() if query.selection else None
    titles = query.details or (selection is not None and selection.titles)
    typed = normalise(query.text)
    return SearchTask(rewrite.translation, rewrite.groups, titles, query.explain, typed, selection)
