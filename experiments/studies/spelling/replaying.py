"""A variant's scores on test pairs, by the path that `shopglot eval` takes."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ....assets import MODELS
from ....core.folders import MANIFEST, fingerprint, fingerprint_files
from ....core.text import normalise
from ....evaluation import Output, Pair, Row, Scores, replay, score
from ....pipeline import Pipeline
from ...bench.plain_model import PlainModel
from ..workspace import Workspace


def replayed(
    space: Workspace, variant: Path, lang: str, catalog: Path, pairs: Sequence[Pair]
) -> Scores:
    def rows() -> list[Row]:
        pipeline = Pipeline.open(catalog, lang=lang, variants=[variant], device="cpu")
        return replay(pipeline, pairs, lang, pipeline.variants.names[0])

    # A variant may name shipped models too.
    others = fingerprint_files([*MODELS.glob(f"*/{MANIFEST}"), catalog])
    return _scored(space, variant, pairs, fingerprint(others, lang), rows)


def translated(space: Workspace, model: Path, pairs: Sequence[Pair]) -> Scores:
    """Without a search, for a model whose target language has no catalog."""

    def rows() -> list[Row]:
        texts = sorted({text for pair in pairs for text in (pair.typed, pair.right)})
        translations = map(normalise, PlainModel(model).translate(texts))
        outputs = dict(zip(texts, map(Output, translations), strict=True))
        return [Row(pair, outputs[pair.typed], outputs[pair.right]) for pair in pairs]

    return _scored(space, model, pairs, "", rows)


def _scored(
    space: Workspace, folder: Path, pairs: Sequence[Pair], key: str, rows: Callable[[], list[Row]]
) -> Scores:
    files = fingerprint_files(filter(Path.is_file, folder.rglob("*")))
    name = f"{folder.name}-{fingerprint(files, list(pairs), key)[:8]}"
    kept = space.kept(name, lambda: [row[1:] for row in rows()])
    return score(
        [
            Row(pair, _output(typed), _output(right), plain and _output(plain))
            for pair, (typed, right, plain) in zip(pairs, kept, strict=True)
        ]
    )


def _output(fields: list[Any]) -> Output:
    translation, found, corrected, refused, _ = fields
    return Output(translation, None if found is None else tuple(found), corrected, refused)
