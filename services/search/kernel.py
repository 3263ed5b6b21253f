"""The built-in back end: a Numba loop that touches only the products that match."""

import threading
from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .index import Index
from .plan import Plan

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

# A plan is flattened to a list of terms, each marked with what it closes.
_WITHIN_MEMBER, _ENDS_MEMBER, _ENDS_GROUP, _ALONE, _EXCLUDES, _EXCUSES = range(6)


class Kernel:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._scratch = threading.local()

    def top(self, plans: Sequence[Plan], count: int) -> list[list[tuple[int, float]]]:
        index = self._index
        if not hasattr(self._scratch, "sums"):
            self._scratch.sums = np.zeros((3, len(index)), np.float32)
            self._scratch.touched = np.empty((3, len(index) + 1), np.int32)
        steps: list[tuple[int, float, int]] = []
        bounds = [0]
        for plan in plans:
            _flatten(plan, steps)
            bounds.append(len(steps))
        products, scores, found = _top(
            index.starts,
            index.products,
            index.impacts,
            np.array(steps, np.float64).reshape(-1, 3),
            np.array(bounds),
            count,
            self._scratch.sums,
            self._scratch.touched,
        )
        return [
            list(zip(best[:n], score[:n], strict=True))
            for best, score, n in zip(
                products.tolist(), scores.tolist(), found.tolist(), strict=True
            )
        ]


def _flatten(plan: Plan, steps: list[tuple[int, float, int]]) -> None:
    for group in plan.groups:
        if len(group) == 1:
            steps += [(term, weight, _ALONE) for term, weight in group[0]]
            continue
        for number, member in enumerate(group, 1):
            steps += [(term, weight, _WITHIN_MEMBER) for term, weight in member[:-1]]
            steps.append((*member[-1], _ENDS_GROUP if number == len(group) else _ENDS_MEMBER))
    for terms, excuse in plan.exclusions:
        steps += [(term, 0, _EXCLUDES) for term in terms]
        steps.append((excuse, 0, _EXCUSES))


@njit(cache=True, nogil=True, inline="always")
def _add(
    products: NDArray[np.int32],
    impacts: Floats,
    weight: float,
    sums: Floats,
    touched: NDArray[np.int32],
    n: int,
) -> int:
    for at in range(len(products)):
        product = np.uint32(products[at])
        touched[n] = product
        n += sums[product] == 0  # no branch: it would be mispredicted half the time
        sums[product] += np.float32(weight) * impacts[at]
    return n


@njit(cache=True, nogil=True)
def _holds(starts: Ints, products: NDArray[np.int32], term: int, product: int) -> bool:
    if term < 0:
        return False
    postings = products[starts[term] : starts[term + 1]]
    at = np.searchsorted(postings, product)
    return bool(at < len(postings) and postings[at] == product)


@njit(cache=True, nogil=True)
def _excluded(
    starts: Ints, products: NDArray[np.int32], steps: NDArray[np.float64], product: int
) -> bool:
    has_all = True
    for step in range(len(steps)):
        if steps[step, 2] == _EXCLUDES:
            has_all = has_all and _holds(starts, products, int(steps[step, 0]), product)
        elif steps[step, 2] == _EXCUSES:
            if has_all and not _holds(starts, products, int(steps[step, 0]), product):
                return True
            has_all = True
    return False


@njit(cache=True, nogil=True)
def _top(
    starts: Ints,
    products: NDArray[np.int32],
    impacts: Floats,
    all_steps: NDArray[np.float64],
    bounds: Ints,
    count: int,
    sums: Floats,
    touched: NDArray[np.int32],
) -> tuple[NDArray[np.int32], Floats, Ints]:
    plans = len(bounds) - 1
    best_products = np.zeros((plans, count), np.int32)
    best_scores = np.zeros((plans, count), np.float32)
    found = np.zeros(plans, np.int64)
    total, group, member = sums[0], sums[1], sums[2]  # all zero between plans
    in_total, in_group, in_member = touched[0], touched[1], touched[2]
    for plan in range(plans):
        steps = all_steps[bounds[plan] : bounds[plan + 1]]
        n_total = n_group = n_member = 0
        for step in range(len(steps)):
            term, weight, role = int(steps[step, 0]), steps[step, 1], steps[step, 2]
            if role >= _EXCLUDES:
                break
            holders = products[starts[term] : starts[term + 1]]
            strengths = impacts[starts[term] : starts[term + 1]]
            if role == _ALONE:
                n_total = _add(holders, strengths, weight, total, in_total, n_total)
                continue
            n_member = _add(holders, strengths, weight, member, in_member, n_member)
            if role == _WITHIN_MEMBER:
                continue
            for product in in_member[:n_member]:
                in_group[n_group] = product
                n_group += group[product] == 0
                group[product] = max(group[product], member[product])
                member[product] = 0
            n_member = 0
            if role == _ENDS_GROUP:
                for product in in_group[:n_group]:
                    in_total[n_total] = product
                    n_total += total[product] == 0
                    total[product] += group[product]
                    group[product] = 0
                n_group = 0

        best, scores, n, floor = best_products[plan], best_scores[plan], 0, np.float32(0)
        for product in in_total[:n_total]:
            score = total[product]
            total[product] = 0
            if score < floor or (n == count and score == floor and product > best[n - 1]):
                continue
            if _excluded(starts, products, steps, product):
                continue
            n = min(n + 1, count)
            at = n - 1
            while at and (
                scores[at - 1] < score or (scores[at - 1] == score and best[at - 1] > product)
            ):
                best[at], scores[at] = best[at - 1], scores[at - 1]
                at -= 1
            best[at], scores[at] = product, score
            if n == count:
                floor = scores[n - 1]
        found[plan] = n
    return best_products, best_scores, found
