"""The reference back end: rank-bm25 scores every product, from the stored texts alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rank_bm25 import BM25Okapi

from .analysis import Analyzer
from .index import Index
from .indexer import product_terms
from .plan import Allowed, Plan, Ranking


class Reference:
    def __init__(self, index: Index) -> None:
        analyzer, manifest = Analyzer(index.manifest.language), index.manifest
        analysed = [
            product_terms(analyzer, [c[n] for c in index.fields.values()], manifest.weights)
            for n in range(len(index))
        ]
        self.okapi = BM25Okapi([list(terms) for terms, _ in analysed], k1=manifest.k1, b=manifest.b)
        # rank-bm25 knows no fields, so it is handed the weighted counts.
        self.okapi.doc_freqs = [terms for terms, _ in analysed]
        self.okapi.doc_len = [length for _, length in analysed]
        self.okapi.avgdl = np.mean(self.okapi.doc_len)
        self._terms = {index.find(term)[0]: term for term in self.okapi.idf}
        self.okapi.idf = dict.fromkeys(self.okapi.idf, 1.0)  # a plan's weights hold the idf

    def top(
        self, plans: Sequence[Plan], count: int, allowed: Allowed | None = None
    ) -> list[Ranking]:
        return [self._top(plan, count, allowed) for plan in plans]

    def _top(self, plan: Plan, count: int, allowed: Allowed | None) -> Ranking:
        scores = np.zeros(self.okapi.corpus_size)
        for group in plan.groups:
            members = [np.sum([w * self._scores(t) for t, w in member], axis=0) for member in group]
            scores += np.max(members, axis=0)
        for terms, excuse in plan.exclusions:
            has_all = np.all([self._scores(term) > 0 for term in terms], axis=0)
            scores[has_all & (self._scores(excuse) == 0)] = 0
        if allowed is not None:
            scores *= allowed
        best = np.argsort(-scores, kind="stable")[:count]
        best = best[scores[best] > 0]
        return best.tolist(), scores[best].tolist()

    def _scores(self, term: int) -> NDArray[np.float64]:
        return np.asarray(self.okapi.get_scores([self._terms.get(term, "")]))
