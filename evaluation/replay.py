"""Running test pairs through a pipeline or a gateway."""

import copy
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from ..core.errors import InputError, UnavailableError
from ..core.text import normalise
from ..pipeline import Answer, Pipeline, Query, SearchService
from ..pipeline.variants import DEFAULT, Variant, Variants
from .outputs import Output, Row
from .pairs import Pair

_BATCH = 128


def replay(
    service: SearchService,
    pairs: Sequence[Pair],
    lang: str = "",
    variant: str = DEFAULT,
    *,
    uncorrected: str = "",
    threads: int = 1,
    titles: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Row]:
    """Each distinct query is asked once, past the cache. A degraded answer is an error.

    The right queries that the corrector changes are asked again without it: of the variant named
    `uncorrected`, or else of one that `_without_corrector` finds.
    """
    form = Query("", lang, variant, bypass_cache=True, details=titles)
    texts = (text for pair in pairs for text in (pair.typed, pair.right))
    answers = _ask(service, form, texts, threads, progress)
    if answers and all(answer.error for answer in answers.values()):
        raise InputError(f"every query was refused: {answers[pairs[0].typed].error}")
    outputs = {text: _output(answer) for text, answer in answers.items()}

    plain = dict(outputs)
    changed = {p.right for p in pairs if outputs[p.right].corrected not in {p.right, ""}}
    twin = (service, uncorrected) if uncorrected else _without_corrector(service, variant)
    if twin:
        again = _ask(twin[0], form._replace(variant=twin[1]), changed, threads, lambda *_: None)
        for text, answer in again.items():
            plain[text] = _output(answer)
            if answer.error or (uncorrected and plain[text].corrected != text):
                reason = answer.error or f"it changes {text!r}"
                raise InputError(f"{twin[1]!r} cannot stand for no corrector: {reason}")
    elif changed:
        plain = {}  # the unchanged queries alone would flatter the corrector
    return [Row(p, outputs[p.typed], outputs[p.right], plain.get(p.right)) for p in pairs]


def _without_corrector(service: SearchService, name: str) -> tuple[SearchService, str] | None:
    """In this process, any variant can lose its corrector. A gateway has the bundled variants."""
    if isinstance(service, Pipeline):
        variants = copy.copy(service.variants)
        variants.by_name = {n: _stripped(v) for n, v in variants.by_name.items()}
        corrector, translator, searcher = service.stages.values()
        twin = Pipeline(corrector, translator, searcher, variants, service.glossary, service.lang)
        return twin, name
    bundled = Variants().by_name
    wanted = _stripped(bundled[name]) if name in bundled else None
    return next(((service, n) for n, variant in bundled.items() if variant == wanted), None)


def _stripped(variant: Variant) -> Variant:
    return variant.model_copy(update={"corrector": ""})


def _ask(
    service: SearchService,
    form: Query,
    texts: Iterable[str],
    threads: int,
    progress: Callable[[int, int], None],
) -> dict[str, Answer]:
    # By length, so that a batch holds little padding.
    queries = [form._replace(text=text) for text in sorted(set(texts), key=lambda t: (len(t), t))]
    batches = [queries[at : at + _BATCH] for at in range(0, len(queries), _BATCH)]
    answers: dict[str, Answer] = {}
    snapshots: dict[str, str] = {}
    with ThreadPoolExecutor(threads) as pool:
        try:
            for batch, found in zip(batches, pool.map(service.search_batch, batches), strict=True):
                for query, answer in zip(batch, found, strict=True):
                    _check_sound(answer, snapshots)
                    answers[query.text] = answer
                progress(len(answers), len(queries))
        finally:
            pool.shutdown(cancel_futures=True)
    return answers


def _check_sound(answer: Answer, snapshots: dict[str, str]) -> None:
    if answer.degraded:
        raise UnavailableError("a stage is down, and degraded answers are not scored")
    for stage, snapshot in answer.fingerprints.items():
        if snapshots.setdefault(stage, snapshot) != snapshot:
            raise UnavailableError(f"the {stage}'s model or index changed during the run")


def _output(answer: Answer) -> Output:
    if answer.error:
        return Output("", (), "", refused=True)
    return Output(
        normalise(answer.translation),
        tuple(answer.product_ids),
        normalise(answer.corrected),
        titles=tuple(answer.titles),
    )
