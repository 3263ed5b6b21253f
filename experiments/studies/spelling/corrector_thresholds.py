"""What a corrector fixes and damages at each threshold, and choosing one."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ....core.folders import fingerprint, fingerprint_files
from ....core.query import render, tokenize
from ....core.stages import CorrectionTask
from ....evaluation import Scoring
from ....pipeline.variants import Variants
from ....services.corrector.engine import CorrectorEngine
from ....services.search.index_cache import index_of
from ....training.examples import Pair
from ..workspace import Workspace

THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)


class Point(NamedTuple):
    threshold: float
    fixed: float  # of the misspelled queries
    damaged: float  # of all right queries


def curve(space: Workspace, variant: Path, catalog: Path, pairs: Sequence[Pair]) -> list[Point]:
    """Of the variant's corrector alone, on typed and right queries."""
    key = fingerprint(variant.name, fingerprint_files([catalog]), list(pairs))
    kept = space.kept(f"thresholds-{key[:8]}", lambda: _measure(variant, catalog, pairs))
    return [Point(*point) for point in kept]


def best_threshold(points: Sequence[Point]) -> float:
    """That which leaves most queries right, in traffic mixed as `shopglot eval` assumes."""
    share = Scoring().misspelled_share
    best = max(points, key=lambda p: (share * p.fixed - (1 - share) * p.damaged, p.threshold))
    return best.threshold


def _measure(variant: Path, catalog: Path, pairs: Sequence[Pair]) -> list[Point]:
    variants = Variants([variant])
    engine = CorrectorEngine(variants.model_store(), index_of(catalog))
    models = (variants.by_name[variants.names[0]].corrector,)
    misspelled = [(typed, right) for typed, right in pairs if typed != right]
    texts = sorted({text for pair in pairs for text in pair})
    points = []
    for threshold in THRESHOLDS:
        reply = engine.run([CorrectionTask(tokenize(text), models, threshold) for text in texts])
        outputs = (render(correction.tokens) for correction in reply.results)
        changes = {old: new for old, new in zip(texts, outputs, strict=True) if new != old}
        fixed = sum(changes.get(typed) == right for typed, right in misspelled)
        damaged = sum(right in changes for _, right in pairs)
        points.append(Point(threshold, fixed / max(len(misspelled), 1), damaged / len(pairs)))
        texts = list(changes)  # a higher threshold changes no other
    return points
