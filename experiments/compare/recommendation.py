"""Which variant to ship, in plain words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...evaluation.caveats import caveats
from ...evaluation.metrics import FIGURES, shown
from .comparison import Comparison, Contender

_FEW_ROWS = 100
# What the choice rests on, weightiest first. Of each line, the first figure that was measured.
_CRITERIA = {
    "Relevance by the judgments": ("net_judged_ndcg", "judged_ndcg"),
    "Translation quality": ("net_chrf", "chrf"),
    "Robustness of results to spelling": ("net_ndcg",),
}


class Recommendation(NamedTuple):
    variant: str
    headline: str
    reasons: list[str]
    caveats: list[str]


def criteria(baseline: Contender) -> dict[str, str]:
    """The deciding figures' names, with their meaning."""
    found = {
        name: meaning
        for meaning, names in _CRITERIA.items()
        if (name := next((n for n in names if n in baseline.scores.figures), ""))
    }
    if set(found) <= {"net_ndcg"}:  # with no measure of quality, this is the only guard left
        return {"empty_rate": "Share of empty results", **found}
    return found


def recommend(comparison: Comparison) -> Recommendation:
    """Of the variants that beat the baseline, the best; of equals, the fastest."""
    baseline = comparison.baseline
    deciding = criteria(baseline)
    finalists = [c for c in comparison.challengers if _improves(c, baseline, list(deciding))]
    for name in deciding if finalists else ():
        sign = -1 if FIGURES[name].lower_is_better else 1
        _, leader = max(((sign * c.scores[name], c) for c in finalists), key=lambda p: p[0])
        finalists = [c for c in finalists if c.against(leader)[name].outcome != "worse"]
    chosen = min(finalists, key=lambda c: c.cost["p50_ms"], default=baseline)
    if chosen is baseline:
        headline = f"Keep {baseline.name}"
        reasons = ["No other variant beats it."]
    else:
        headline = f"Ship {chosen.name}"
        reasons = [*_gains(chosen, baseline, deciding), _price(chosen, baseline)]
    reasons += [
        _standing(other, chosen, deciding)
        for other in comparison.challengers
        if other is not chosen
    ]
    return Recommendation(chosen.name, headline, reasons, _caveats(comparison))


def _improves(contender: Contender, baseline: Contender, names: Sequence[str]) -> bool:
    """The first figure that is not tied decides."""
    verdicts = contender.against(baseline)
    if not set(names) <= set(verdicts):
        return False
    decided = (verdicts[name].outcome for name in names if verdicts[name].outcome != "tied")
    return next(decided, "tied") == "better"


def _gains(chosen: Contender, baseline: Contender, deciding: dict[str, str]) -> Iterator[str]:
    verdicts = chosen.against(baseline)
    for name, meaning in deciding.items():
        new, old = (shown(name, c.scores[name]) for c in (chosen, baseline))
        outcome = verdicts[name].outcome
        relation = "tied with" if outcome == "tied" else f"{outcome} than"
        yield f"{meaning}: {relation} {baseline.name}, {new} against {old} ({name})."
    if chosen.variant.corrector and "fixed" in chosen.scores.figures:
        yield (
            f"Its corrector fixes {chosen.scores['fixed']:.0%} of the misspelled queries, and"
            f" changes {chosen.scores['damaged']:.1%} of the right ones."
        )


def _price(chosen: Contender, baseline: Contender) -> str:
    new, old = chosen.cost, baseline.cost
    return (
        f"The price: a typical query takes {new['p50_ms']:.1f} ms against {old['p50_ms']:.1f}, and"
        f" the process needs {new['ram_mib']:.0f} MiB against {old['ram_mib']:.0f}."
    )


def _standing(other: Contender, chosen: Contender, deciding: dict[str, str]) -> str:
    verdicts = other.against(chosen)
    parts = []
    for outcome in ("better", "worse"):
        if names := [n for n in deciding if n in verdicts and verdicts[n].outcome == outcome]:
            parts.append(f"{outcome} on {' and '.join(names)}")
    quality = " but ".join(parts) or "tied on every deciding figure"
    ratio = other.cost["p50_ms"] / chosen.cost["p50_ms"]
    return f"Beside {chosen.name}, {other.name} is {quality}, at {ratio:.1f} times the latency."


def _caveats(comparison: Comparison) -> list[str]:
    """One that holds for only some variants names them."""
    holders: dict[str, list[str]] = {}
    for contender in comparison.contenders:
        for caveat in caveats(contender.scores):
            holders.setdefault(caveat, []).append(contender.name)
    found = [
        caveat if len(names) == len(comparison.contenders) else f"{', '.join(names)}: {caveat}"
        for caveat, names in holders.items()
    ]
    widening = [c.name for c in comparison.contenders if c.variant.phrases]
    if widening and "judged_ndcg" not in comparison.baseline.scores.figures:
        found.append(
            f"{', '.join(widening)}: Alternative translations are searched too. chrF cannot see"
            " what they add; judgments (--qrels) can."
        )
    if 0 < (misspelled := comparison.baseline.scores.misspelled) < _FEW_ROWS:
        found.append(f"The verdicts on robustness rest on few misspelled pairs: {misspelled}.")
    return found
