"""The built-in back end: Numba loops over the postings of a plan's terms.

Groups are scored rarest first. Once the groups still to come could not lift an unseen product
into the top, they are only looked up for the few products that are still in the race (MaxScore).
Filters and exclusions apply wherever the top is chosen, so that bar is set by products that pass.
"""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .index import Index
from .plan import Allowed, Plan, Ranking

Ints = NDArray[np.int64]
Products = NDArray[np.int32]
Floats = NDArray[np.float32]
Steps = NDArray[np.float64]  # a row for each term of a plan: its number, weight and role

# A term's role says what it closes. One that is a group by itself is added straight to the total.
_WITHIN_MEMBER, _ENDS_MEMBER, _ENDS_GROUP, _ALONE, _EXCLUDES, _EXCUSES = range(6)
_LOOKUP_COST = 4  # in postings scanned
_ROUNDING = 1.0001  # a bound must hold for float32 sums in any order
_UNFILTERED = np.zeros(0, np.bool_)


class Postings(NamedTuple):
    starts: Ints
    products: Products
    impacts: Floats
    peaks: Floats


class Kernel:
    def __init__(self, index: Index) -> None:
        self._postings = (index.starts, index.products, index.impacts, index.peaks)
        self._size = len(index)
        self._scratch = threading.local()

    def top(
        self, plans: Sequence[Plan], count: int, allowed: Allowed | None = None
    ) -> list[Ranking]:
        if not hasattr(self._scratch, "sums"):
            self._scratch.sums = np.zeros((3, self._size), np.float32)
            self._scratch.touched = np.empty((3, self._size + 1), np.int32)
        steps: list[float] = []
        bounds = [0]
        for plan in plans:
            _flatten(plan, steps)
            bounds.append(len(steps) // 3)
        products, scores, found = _top(
            *self._postings,
            np.array(steps, np.float64).reshape(-1, 3),
            np.array(bounds),
            count,
            _UNFILTERED if allowed is None else allowed,
            self._scratch.sums,
            self._scratch.touched,
        )
        rows = zip(products.tolist(), scores.tolist(), found.tolist(), strict=True)
        return [(best, score) if n == count else (best[:n], score[:n]) for best, score, n in rows]


def _flatten(plan: Plan, steps: list[float]) -> None:
    for group in plan.groups:
        role = _ALONE if len(group) == 1 else _WITHIN_MEMBER
        for member in group:
            for term, weight in member:
                steps += term, weight, role
            if role != _ALONE:
                steps[-1] = _ENDS_MEMBER
        if role != _ALONE:
            steps[-1] = _ENDS_GROUP
    for terms, excuse in plan.exclusions:
        for term in terms:
            steps += term, 0, _EXCLUDES
        steps += excuse, 0, _EXCUSES


@njit(cache=True, nogil=True)
def _top(
    starts: Ints,
    products: Products,
    impacts: Floats,
    peaks: Floats,
    steps: Steps,
    bounds: Ints,
    count: int,
    allowed: Allowed,
    sums: Floats,
    touched: Products,
) -> tuple[Products, Floats, Ints]:
    """`sums` holds each product's total, group and member score, and is all zero between plans;
    `touched` lists the products for which each is not."""
    postings = Postings(starts, products, impacts, peaks)
    best = np.zeros((len(bounds) - 1, count), np.int32)
    scores = np.zeros((len(bounds) - 1, count), np.float32)
    found = np.zeros(len(bounds) - 1, np.int64)
    total, seen = sums[0], touched[0]
    for plan in range(len(found)):
        own = steps[bounds[plan] : bounds[plan + 1]]
        edges, sizes, gains = _groups(postings, own)
        exclusions = own[edges[-1] :]
        gained, to_come, n = 0.0, gains.sum(), 0
        for group in np.argsort(sizes, kind="mergesort"):
            terms = own[edges[group] : edges[group + 1]]
            closed = False
            if to_come < gained and n >= count:
                kept = _select(
                    postings, exclusions, allowed, total, seen[:n], best[plan], scores[plan]
                )
                floor = scores[plan, count - 1] / _ROUNDING - to_come
                closed = kept == count and floor > 0
                if closed:
                    n = _drop_below(floor, total, seen, n)
            if closed and n * len(terms) * _LOOKUP_COST < sizes[group]:
                _look_up(postings, terms, total, seen[:n])
            else:
                n = _scan(postings, terms, sums, touched, n)
            gained, to_come = gained + gains[group], to_come - gains[group]
        found[plan] = _select(
            postings, exclusions, allowed, total, seen[:n], best[plan], scores[plan]
        )
        _drop_below(np.inf, total, seen, n)
    return best, scores, found


@njit(cache=True, nogil=True)
def _groups(postings: Postings, steps: Steps) -> tuple[Ints, Ints, NDArray[np.float64]]:
    """Where each group's steps begin, how many postings it has, and the most that it can add."""
    edges, sizes = np.zeros(len(steps) + 1, np.int64), np.zeros(len(steps), np.int64)
    gains = np.zeros(len(steps))
    groups, member = 0, 0.0
    for step in range(len(steps)):
        term, role = int(steps[step, 0]), steps[step, 2]
        if role >= _EXCLUDES:
            break
        sizes[groups] += postings.starts[term + 1] - postings.starts[term]
        member += steps[step, 1] * postings.peaks[term]
        if role >= _ENDS_MEMBER:
            gains[groups], member = max(gains[groups], member), 0.0
        if role >= _ENDS_GROUP:
            groups += 1
            edges[groups] = step + 1
    return edges[: groups + 1], sizes[:groups], gains[:groups]


@njit(cache=True, nogil=True)
def _scan(postings: Postings, steps: Steps, sums: Floats, touched: Products, n: int) -> int:
    """Add a group's score to every product that has one of its terms."""
    total, group, member = sums[0], sums[1], sums[2]
    if steps[0, 2] == _ALONE:
        return _add(postings, int(steps[0, 0]), steps[0, 1], total, touched[0], n)
    n_group = n_member = 0
    for step in range(len(steps)):
        n_member = _add(postings, int(steps[step, 0]), steps[step, 1], member, touched[2], n_member)
        if steps[step, 2] != _WITHIN_MEMBER:
            for product in touched[2, :n_member]:
                touched[1, n_group] = product
                n_group += group[product] == 0
                group[product], member[product] = max(group[product], member[product]), 0
            n_member = 0
    for product in touched[1, :n_group]:
        touched[0, n] = product
        n += total[product] == 0
        total[product], group[product] = total[product] + group[product], 0
    return n


@njit(cache=True, nogil=True)
def _add(postings: Postings, term: int, weight: float, sums: Floats, seen: Products, n: int) -> int:
    start, end = postings.starts[term], postings.starts[term + 1]
    products, impacts = postings.products[start:end], postings.impacts[start:end]
    for at in range(len(products)):
        product = np.uint32(products[at])
        seen[np.uint32(n)] = product
        n += sums[product] == 0  # no branch: it would often be mispredicted
        sums[product] += np.float32(weight) * impacts[at]
    return n


@njit(cache=True, nogil=True)
def _look_up(postings: Postings, steps: Steps, total: Floats, seen: Products) -> None:
    """Add a group's score to the products in `seen` alone, which come in ascending runs."""
    group, member = np.zeros(len(seen), np.float32), np.zeros(len(seen), np.float32)
    for step in range(len(steps)):
        start, end = postings.starts[int(steps[step, 0]) : int(steps[step, 0]) + 2]
        products, impacts = postings.products[start:end], postings.impacts[start:end]
        at = 0
        for place in range(len(seen)):
            at = _gallop(
                products, at if place and seen[place] > seen[place - 1] else 0, seen[place]
            )
            if at < len(products) and products[at] == seen[place]:
                member[place] += np.float32(steps[step, 1]) * impacts[at]
            if steps[step, 2] != _WITHIN_MEMBER:
                group[place], member[place] = max(group[place], member[place]), 0
    for place in range(len(seen)):
        total[seen[place]] += group[place]


@njit(cache=True, nogil=True, inline="always")
def _gallop(products: Products, low: int, wanted: int) -> int:
    """The first place from `low` on that holds `wanted` or more."""
    stride = 8
    while low + stride < len(products) and products[np.uint32(low + stride)] < wanted:
        low, stride = low + stride, stride * 2
    size = min(stride, len(products) - low)
    while size > 1:
        half = size // 2
        low += half * (products[np.uint32(low + half - 1)] < wanted)
        size -= half
    return low + int(size == 1 and products[np.uint32(low)] < wanted)


@njit(cache=True, nogil=True)
def _drop_below(floor: float, total: Floats, seen: Products, n: int) -> int:
    kept = 0
    for at in range(n):
        product = np.uint32(seen[at])
        stays = total[product] >= floor
        seen[np.uint32(kept)] = product
        total[product] *= stays
        kept += stays
    return kept


@njit(cache=True, nogil=True)
def _select(
    postings: Postings,
    exclusions: Steps,
    allowed: Allowed,
    total: Floats,
    seen: Products,
    best: Products,
    scores: Floats,
) -> int:
    """Fill `best` and `scores` with the top of `seen`, and say how many there are."""
    n, floor = 0, scores[-1]  # scores only rise, so the last selection's floor still holds
    for place in range(len(seen)):
        product = seen[place]
        score = total[np.uint32(product)]
        if score < floor or (score == floor and n == len(best) and product > best[-1]):
            continue
        if len(allowed) and not allowed[np.uint32(product)]:
            continue
        if len(exclusions) and _is_excluded(postings, exclusions, product):
            continue
        n = min(n + 1, len(best))
        at = n - 1
        while at and (
            scores[at - 1] < score or (scores[at - 1] == score and best[at - 1] > product)
        ):
            best[at], scores[at] = best[at - 1], scores[at - 1]
            at -= 1
        best[at], scores[at] = product, score
        if n == len(best):
            floor = scores[-1]
    return n


@njit(cache=True, nogil=True)
def _is_excluded(postings: Postings, steps: Steps, product: int) -> bool:
    has_all = True
    for step in range(len(steps)):
        term, holds = int(steps[step, 0]), False
        if term >= 0:
            products = postings.products[postings.starts[term] : postings.starts[term + 1]]
            at = _gallop(products, 0, product)
            holds = at < len(products) and products[at] == product
        if steps[step, 2] == _EXCLUDES:
            has_all = has_all and holds
        elif has_all and not holds:
            return True
        else:
            has_all = True
    return False
