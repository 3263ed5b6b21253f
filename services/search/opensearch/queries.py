"""A plan in OpenSearch's query language. It holds term numbers only, never a shopper's text."""

from typing import Any

from ..plan import Exclusion, Member, Plan
from .schema import RANK, TERMS

Query = dict[str, Any]


def search_body(plan: Plan, count: int, with_titles: bool) -> Query:
    query = {
        "should": [{"dis_max": {"queries": list(map(_sum, group))}} for group in plan.groups],
        "minimum_should_match": 1,
        "must_not": list(map(_excluded, plan.exclusions)),
    }
    return {
        "query": {"bool": query},
        "size": count,
        "sort": ["_score", RANK],
        "track_total_hits": False,
        "_source": ["id", "title"] if with_titles else ["id"],
    }


def _sum(member: Member) -> Query:
    return {"bool": {"should": [_term(term, weight) for term, weight in member]}}


def _excluded(exclusion: Exclusion) -> Query:
    excuses = [_term(exclusion.excuse)] if exclusion.excuse >= 0 else []
    return {"bool": {"filter": list(map(_term, exclusion.terms)), "must_not": excuses}}


def _term(term: int, weight: float = 1) -> Query:
    """Scores the weight times the stored impact, so no shard's own statistics play a part."""
    return {"rank_feature": {"field": f"{TERMS}.{term}", "linear": {}, "boost": weight}}
