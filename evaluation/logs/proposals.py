"""What our own corrector makes of a log's queries, and the word list behind it."""

from collections.abc import Callable, Sequence
from functools import cache

from ...core.errors import InputError
from ...core.lexicon import LEXICON_FILE, Lexicon
from ...core.query import parse, render
from ...core.stages import MAX_BATCH, CorrectionTask
from ...pipeline import Pipeline


class Proposer:
    """A variant's corrector alone: translating a log would take many times as long."""

    def __init__(self, pipeline: Pipeline, variant: str, lang: str) -> None:
        self._pipeline = pipeline
        self._route = pipeline.routes.find(variant, lang)
        if not self._route.spellers:
            raise InputError(f"{variant} has no corrector: name another, or give --no-corrector")
        models = pipeline.variants.model_store()
        lexicons = [
            Lexicon(models.get(name, "speller").path / LEXICON_FILE)
            for name in self._route.spellers
        ]
        self.listed: Callable[[str], float] = cache(
            lambda word: max(lexicon.count(word) / lexicon.total for lexicon in lexicons)
        )

    def corrections(self, queries: Sequence[str]) -> dict[str, str]:
        """Of the queries that it changes."""
        tasks = {}
        for query in queries:
            try:
                tokens = self._pipeline.glossary.mark(parse(query))
            except InputError:
                continue  # the gateway would refuse it, and so not correct it
            tasks[query] = CorrectionTask(tokens, self._route.spellers, self._route.threshold)
        waiting, corrector = list(tasks.values()), self._pipeline.stages["corrector"]
        corrected = (
            render(correction.tokens)
            for at in range(0, len(waiting), MAX_BATCH)
            for correction in corrector.run(waiting[at : at + MAX_BATCH], None).results
        )
        return {old: new for old, new in zip(tasks, corrected, strict=True) if new != old}
