"""What a gateway's log of a live A/B run says about its variants."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from pydantic import ValidationError

from ..core.errors import InputError
from ..core.text import normalise
from ..pipeline.live.record import FORMAT_VERSION, Header, Record
from .outputs import Output, Row
from .pairs import Pair
from .ranking import overlap_ndcg

log = logging.getLogger(__name__)

SUMMARY_VERSION = 1
_CHANGES_LISTED = 20
_MISMATCH_DEVIATIONS = 3.3  # by chance, once in a thousand runs


def read_live_log(path: Path) -> list[Record]:
    """A line that a crash or a full disk cut short is passed over, and reported."""
    records, broken = [], []
    for number, line in enumerate(_lines(path), 1):
        try:
            if (version := Header.model_validate_json(line).format_version) > FORMAT_VERSION:
                raise InputError(f"{path}, line {number} has format {version}: upgrade shopglot")
            records.append(Record.model_validate_json(line))
        except ValidationError:
            broken.append(number)
    if not records:
        raise InputError(f"{path} has no line of a live A/B log")
    if broken:
        log.warning("%s: passed over %d broken lines, first line %d", path, len(broken), broken[0])
    if len(names := sorted({record.experiment for record in records})) > 1:
        raise InputError(f"{path} mixes the experiments {', '.join(names)}: give each its own log")
    return records


def summarise(records: Sequence[Record]) -> dict[str, Any]:
    served = [record for record in records if record.role == "served"]
    by_variant: dict[str, list[Record]] = defaultdict(list)
    for record in served:
        by_variant[record.variant].append(record)
    originals = {record.request: record for record in served if _is_sound(record)}
    twins: dict[tuple[str, str], list[tuple[Record, Record]]] = defaultdict(list)
    for record in records:
        if record.role == "shadow" and (original := originals.get(record.request)):
            twins[original.variant, record.variant].append((original, record))
    return {
        "format": "shopglot-live-scores",
        "format_version": SUMMARY_VERSION,
        "experiment": records[0].experiment,
        "variants": {name: _traffic(by_variant[name]) for name in sorted(by_variant)},
        "split_mismatch": _is_mismatched(served),
        "shadows": [
            {"served": base, "shadow": shadow, **_agreement(twins[base, shadow])}
            for base, shadow in sorted(twins)
        ],
    }


def live_rows(records: Sequence[Record], pairs: Sequence[Pair], variant: str) -> list[Row]:
    """The pairs whose two queries the variant both answered, served or in the shadow."""
    if variant not in (names := sorted({record.variant for record in records})):
        raise InputError(f"give --variant, as one of the log's: {', '.join(names)}")
    usable = [r for r in records if r.variant == variant and _is_sound(r) and not r.selected]
    searches = [record for record in usable if record.call == "search"]
    outputs = {
        r.query: Output(
            normalise(r.translation), r.product_ids if searches else None, normalise(r.corrected)
        )
        for r in searches or usable
    }
    rows = [
        Row(pair, outputs[pair.typed], outputs[pair.right])
        for pair in pairs
        if pair.typed in outputs and pair.right in outputs
    ]
    if not rows:
        raise InputError(f"the log has no pair of which {variant} answered both queries")
    return rows


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            yield from file
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _is_sound(record: Record) -> bool:
    return not (record.error or record.degraded)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _traffic(records: Sequence[Record]) -> dict[str, Any]:
    sound = list(filter(_is_sound, records))
    whole = [record for record in sound if record.call == "search" and not record.selected]
    computed = [record.ms for record in records if not (record.cached or record.error)]
    p50, p99 = np.percentile(computed, [50, 99]).tolist() if computed else (None, None)
    return {
        "requests": len(records),
        "shoppers": len({record.shopper for record in records} - {""}),
        "failed": _mean([bool(record.error) for record in records]),
        "degraded": _mean([record.degraded for record in records]),
        "cached": _mean([record.cached for record in records]),
        "corrected": _mean([normalise(record.corrected) != record.query for record in sound]),
        "no_results": _mean([not record.product_ids for record in whole]),
        "p50_ms": p50,
        "p99_ms": p99,
    }


def _is_mismatched(served: Sequence[Record]) -> bool:
    """Whether the shoppers fall among the variants as the weights could not have dealt them."""
    firsts = {(r.shopper, "" if r.shopper else r.query): r for r in reversed(served)}.values()
    counts = Counter(record.variant for record in firsts)
    for variant in {name for record in firsts for name in record.shares}:
        shares = np.array([record.shares.get(variant, 0) for record in firsts])
        deviation = np.sqrt((shares * (1 - shares)).sum())
        if abs(counts[variant] - shares.sum()) > _MISMATCH_DEVIATIONS * deviation + 1:
            return True
    return False


def _agreement(twins: Sequence[tuple[Record, Record]]) -> dict[str, Any]:
    sound = [(served, shadow) for served, shadow in twins if _is_sound(shadow)]
    searched = [(a.product_ids, b.product_ids) for a, b in sound if a.call == "search"]
    overlaps = [overlap_ndcg(shadow, served) for served, shadow in searched]
    changes = Counter(
        (a.query, a.translation, b.translation)
        for a, b in sound
        if (a.translation, a.product_ids) != (b.translation, b.product_ids)
    )
    return {
        "requests": len(twins),
        "failed": 1 - len(sound) / len(twins),
        "same_translation": _mean([a.translation == b.translation for a, b in sound]),
        "overlap": _mean([overlap for overlap in overlaps if overlap is not None]),
        "results_gained": _mean([bool(shadow and not served) for served, shadow in searched]),
        "results_lost": _mean([bool(served and not shadow) for served, shadow in searched]),
        "changes": [
            {"query": query, "requests": count, "served": served, "shadow": shadow}
            for (query, served, shadow), count in changes.most_common(_CHANGES_LISTED)
        ],
    }
