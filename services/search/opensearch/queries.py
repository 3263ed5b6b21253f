"""A plan in OpenSearch's query language. It holds term numbers only, never a shopper's text."""

from typing import Any

from ....core.stages import Filters, Selection
from ..facets import wanted_labels
from ..plan import Exclusion, Member, Plan
from .schema import LABELS, PRICE, RANK, STOCK, TERMS

Query = dict[str, Any]


def search_body(plan: Plan, selection: Selection, with_titles: bool) -> Query:
    query = {
        "should": [{"dis_max": {"queries": list(map(_sum, group))}} for group in plan.groups],
        "minimum_should_match": 1,
        "must_not": list(map(_excluded, plan.exclusions)),
        "filter": _filters(selection.filters),
    }
    return {
        "query": {"bool": query},
        "from": selection.offset,
        "size": selection.size,
        "sort": ["_score", RANK],
        "track_total_hits": False,
        "_source": ["id", "title"] if with_titles else ["id"],
    }


def _filters(filters: Filters) -> list[Query]:
    clauses: list[Query] = [
        {"terms": {LABELS: list(map(str, keys))}} for keys in wanted_labels(filters)
    ]
    if filters.in_stock:
        clauses.append({"term": {STOCK: True}})
    for bound, price in (("gte", filters.min_price), ("lte", filters.max_price)):
        if price is not None:
            clauses.append({"range": {PRICE: {bound: price}}})
    return clauses


def _sum(member: Member) -> Query:
    return {"bool": {"should": [_term(term, weight) for term, weight in member]}}


def _excluded(exclusion: Exclusion) -> Query:
    excuses = [_term(exclusion.excuse)] if exclusion.excuse >= 0 else []
    return {"bool": {"filter": list(map(_term, exclusion.terms)), "must_not": excuses}}


def _term(term: int, weight: float = 1) -> Query:
    """Scores the weight times the stored impact, so no shard's own statistics play a part."""
    return {"rank_feature": {"field": f"{TERMS}.{term}", "linear": {}, "boost": weight}}
