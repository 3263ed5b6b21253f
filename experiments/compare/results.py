"""The folder that a comparison leaves: results.json, queries.csv and report.html."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...core.folders import replacing
from ...core.reporting.spreadsheet import write_csv
from ...evaluation import Output
from ...evaluation.bootstrap import RESAMPLES, WIN_SHARE, Verdict
from .comparison import Comparison, Contender
from .cost import summarise
from .recommendation import Recommendation
from .report import render_report
from .thresholds import Check

KIND = "comparison"
FORMAT_VERSION = 1
REPORT_FILE = "report.html"
_ROW_FIGURES = ("equal", "consistency", "ndcg", "fixed", "damaged", "chrf", "judged_ndcg")
_HEADER = (
    *("variant", "query_id", "typed", "right", "reference", "kind"),
    *(
        f"{side}_{field}"
        for side in ("typed", "right", "uncorrected")
        for field in ("corrected", "translation", "ids")
    ),
    *_ROW_FIGURES,
)


def write_results(
    folder: Path, comparison: Comparison, advice: Recommendation, checks: Sequence[Check]
) -> None:
    results = _results(comparison, advice, checks)
    with replacing(folder, KIND, FORMAT_VERSION, {}) as draft:
        text = json.dumps(results, indent=2, ensure_ascii=False, allow_nan=False, default=str)
        (draft / "results.json").write_text(text + "\n", encoding="utf-8")
        rows = (row for contender in comparison.contenders for row in _query_rows(contender))
        write_csv(draft / "queries.csv", _HEADER, rows)
        page = render_report(comparison, advice, checks, results["created"])
        (draft / REPORT_FILE).write_text(page, encoding="utf-8")


def _results(
    comparison: Comparison, advice: Recommendation, checks: Sequence[Check]
) -> dict[str, Any]:
    test = {"resamples": RESAMPLES, "win_share": WIN_SHARE}
    return {
        "format": f"shopglot-{KIND}",
        "format_version": FORMAT_VERSION,
        "shopglot": version("shopglot"),
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "settings": asdict(comparison.plan) | test | {"device": comparison.device},
        "hashes": comparison.hashes,
        "hardware": asdict(comparison.hardware),
        "baseline": comparison.baseline.name,
        "recommendation": advice._asdict(),
        "passed": all(check.passed for check in checks),
        "thresholds": [check._asdict() for check in checks],
        "variants": {c.name: _described(c, comparison.baseline) for c in comparison.contenders},
    }


def _described(contender: Contender, baseline: Contender) -> dict[str, Any]:
    described = {
        "definition": contender.variant.model_dump(),
        "models": {model.name: model.fingerprint for model in contender.models},
        "scores": contender.scores.to_json(),
        "cost": contender.cost,
        "cost_by_round": [
            summarise([reading], contender.disk_bytes) for reading in contender.readings
        ],
    }
    if contender is baseline:
        return described
    return described | {
        "verdicts": _as_json(contender.against(baseline)),
        "verdicts_by_kind": {
            kind: _as_json(contender.against(baseline, kind)) for kind in baseline.scores.by_kind
        },
    }


def _as_json(verdicts: dict[str, Verdict]) -> dict[str, dict[str, Any]]:
    return {name: verdict._asdict() for name, verdict in verdicts.items()}


def _query_rows(contender: Contender) -> Iterator[list[object]]:
    scores = contender.scores
    figures = zip(*(scores.per_row(name).tolist() for name in _ROW_FIGURES), strict=True)
    for (pair, *outputs), kind, values in zip(scores.rows, scores.kinds, figures, strict=True):
        yield [
            *(contender.name, pair.query_id, pair.typed, pair.right, pair.reference, kind),
            *(cell for output in outputs for cell in _cells(output or Output(""))),
            *("" if math.isnan(value) else round(value, 4) for value in values),
        ]


def _cells(output: Output) -> tuple[str, str, str]:
    return output.corrected or "", output.translation, " ".join(output.product_ids or ())
