"""A variant's scores on test pairs, by the path that `shopglot eval` takes."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ....assets import MODELS
from ....core.folders import code_fingerprint, fingerprint, fingerprint_files
from ....evaluation import Output, Pair, Row, Scores, replay, score
from ....pipeline import Pipeline
from ....services.search.catalog import read_catalog
from ....services.search.index_cache import index_of
from ....services.search.indexer import build_index
from ..workspace import Workspace


def replayed(
    space: Workspace,
    variant: Path,
    lang: str,
    catalog: Path,
    pairs: Sequence[Pair],
    catalog_language: str = "en",
) -> Scores:
    """The outputs are kept for as long as the models, the data and the code stay the same."""

    def outputs() -> list[Sequence[Output | None]]:
        with _indexed(catalog, catalog_language) as index:
            pipeline = Pipeline.open(index, lang=lang, variants=[variant], device="cpu")
            return [row[1:] for row in replay(pipeline, pairs, lang, pipeline.variants.names[0])]

    # A variant may name shipped models too.
    files = [*variant.rglob("*"), *MODELS.glob("*/manifest.json"), catalog]
    inputs = fingerprint_files(filter(Path.is_file, files))
    key = fingerprint(inputs, lang, catalog_language, list(pairs), code_fingerprint())
    kept = space.kept(f"{variant.name}-{key[:8]}", outputs)
    return score(
        [
            Row(pair, _output(typed), _output(right), plain and _output(plain))
            for pair, (typed, right, plain) in zip(pairs, kept, strict=True)
        ]
    )


@contextmanager
def _indexed(catalog: Path, language: str) -> Iterator[Path]:
    if language == "en":
        yield index_of(catalog)
        return
    with tempfile.TemporaryDirectory() as folder:
        build_index(read_catalog(catalog, language=language), Path(folder), language)
        yield Path(folder)


def _output(fields: list[Any]) -> Output:
    translation, product_ids, corrected, refused, _ = fields
    return Output(translation, tuple(product_ids), corrected, refused)
