"""A simulated store: no real log comes with its misspellings marked."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random

import pytest
from support import write_table

from shopglot.assets import DEMO_CATALOG
from shopglot.core.languages import language
from shopglot.core.noise import misspell
from shopglot.evaluation.pairs import read_pairs

# The chances of a click and of an add to cart, after a right query and after a misspelled one.
CLICK, ADD = (0.5, 0.3), (0.2, 0.1)


@dataclass
class Simulation:
    rows: list = field(
        default_factory=lambda: [("session_id", "timestamp", "query", "clicked", "add_to_cart")]
    )
    truth: dict = field(default_factory=dict)  # each misspelling's right form
    searches: Counter = field(default_factory=Counter)

    @property
    def share(self):
        return sum(self.searches[typed] for typed in self.truth) / self.searches.total()


def simulate(pairs, visits, seed=1, lang="es"):
    """Zipf traffic with usual and one-off misspellings, retyping, and changes of mind."""
    rng, store, facts = Random(seed), Simulation(), language(lang)
    usual = {pair.right: pair.typed for pair in pairs}
    rights = list(usual)
    rng.shuffle(rights)
    wishes = iter(
        rng.choices(rights, [1 / (rank + 10) for rank in range(len(rights))], k=2 * visits)
    )

    def search(visit, time, typed, right):
        wrong = typed != right
        if wrong and typed not in usual:
            store.truth[typed] = right
        chance = rng.random()
        clicked, added = chance < CLICK[wrong], chance < ADD[wrong]
        store.rows.append((f"v{visit}", str(time), typed, str(int(clicked)), str(int(added))))
        store.searches[typed] += 1
        return clicked

    for visit in range(visits):
        time = 1_700_000_000 + 10 * visit
        for _ in range(rng.choice((1, 2))):
            right, chance = next(wishes), rng.random()
            typed = usual[right] if chance < 0.15 else right
            if chance > 0.95:
                typed = misspell(right, facts, rng)
            if not search(visit, time, typed, right) and rng.random() < 0.4:
                refined = f"{right} {rng.choice(('xl', 'm', '2', '3', 'barato'))}"
                again = right if typed != right else refined
                search(visit, time + 9, again, again)
            time += 60
    return store


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    store = simulate(read_pairs(DEMO_CATALOG.with_name("pairs_es.tsv")), 20_000)
    store.path = write_table(tmp_path_factory.mktemp("log") / "log.tsv", *store.rows)
    return store
