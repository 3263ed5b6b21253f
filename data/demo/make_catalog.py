"""Write the synthetic demo catalog from the model-written tables beside this file.

A cell lists its choices separated by "|", or names a list in SHARED. A title takes one style
and up to two features, so the features of a row must all be able to hold at once.
"""

import random
from pathlib import Path

HERE = Path(__file__).resolve().parent
CATALOG = HERE.parents[1] / "assets" / "demo" / "catalog.tsv"
SEED = 7
SOLD_OUT_SHARE = 0.15
DRAWS_PER_TYPE = (9, 13)
TRAILING_UNITS = ("oz", "lb", "ml", "sq ft", "Count", "Pairs", "Rolls", "Loads", "Colors", "Months")
SHARED = {
    "@basic": "Black|Gray|Blue|Red|Green|Pink",
    "@bed": "Twin|Full|Queen|King",
    "@cable": "3 ft|6 ft|10 ft",
    "@cloth": "Black|White|Navy|Gray|Red|Green|Blue|Beige",
    "@dress": "Size 4|Size 6|Size 8|Size 10|Size 14",
    "@floz": "8 fl oz|12 fl oz|16 fl oz",
    "@gb": "32GB|64GB|128GB|256GB",
    "@home": "White|Gray|Beige|Navy|Green|Blue",
    "@metal": "Matte Black|Brushed Nickel|Chrome|Gold",
    "@pack": "2-Pack|4-Pack|6-Pack",
    "@piece": "8-Piece|12-Piece|20-Piece",
    "@set": "Set of 4|Set of 6",
    "@shoe": "Size 7|Size 8|Size 8.5|Size 9|Size 10|Size 11",
    "@sml": "Small|Medium|Large|X-Large",
    "@waist": "30W x 30L|32W x 32L|34W x 32L|38W x 30L",
    "@wood": "Oak|Walnut|White|Black|Rustic Brown",
}
Row = dict[str, str]


def read_table(name: str) -> list[Row]:
    # Split on tabs directly: a double quote is an inch mark here, not CSV quoting.
    header, *lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]


def choices(cell: str) -> list[str]:
    return (SHARED[cell] if cell.startswith("@") else cell).split("|")


def join(separator: str, *parts: str) -> str:
    return separator.join(part for part in parts if part)


def make_title(rng: random.Random, kind: Row, brand: Row) -> str:
    audience, style, size, color = (
        rng.choice(choices(kind[column])) for column in ("audiences", "styles", "sizes", "colors")
    )
    pool = choices(kind["features"])
    features = rng.sample(pool, rng.choice((1, 2, 2)))
    model = f"{brand['model_prefix']}{rng.randrange(10, 99)}0" if brand["model_prefix"] else ""
    noun = kind["type"]
    # "with Lid" and "for Kids" read as part of the name, so they go next to it.
    if phrase := next((f for f in features if f.startswith(("with ", "for ", "without "))), ""):
        features.remove(phrase)
        noun = f"{noun} {phrase}"
    elif audience and rng.random() < 0.3:
        people = audience.partition("'")[0]
        noun, audience = f"{noun} for {people}", ""
    maker, name = brand["brand"], join(" ", audience, style, noun)
    variant = join(", ", color, size)
    # Only a short measure can lead: '12" Frying Pan', but not "Size 9 Sneakers".
    leads = size[:1].isdigit() and not size.endswith(TRAILING_UNITS)
    sized = join(" ", size, name) if leads and not audience else join(", ", name, size)
    shapes = (
        join(", ", f"{maker} {name}", *features, size, color, model and f"Model {model}"),
        join(", ", join(" ", maker, model, sized), *features, color),
        join(" - ", join(" ", maker, model, name), join(", ", *features), variant),
        join(" ", join(", ", f"{maker} {name}", *features), variant and f"({variant})"),
        join(" | ", f"{maker} {sized}", *features, color),
        join(", ", sized, *features, color) + f" - {maker}",
    )
    return rng.choices(shapes, weights=(10, 10, 6, 8, 2, 1))[0]


def make_offer(kind: Row, title: str) -> str:
    """A price and a stock, from streams of their own. A type's prices lie near one another."""
    usual = random.Random(f"{SEED} price {kind['type']}").lognormvariate(3.4, 0.6)
    rng = random.Random(f"{SEED} offer {title}")
    price = round(usual * rng.lognormvariate(0, 0.35)) + 0.99
    return f"{price:.2f}\t{0 if rng.random() < SOLD_OUT_SHARE else rng.randint(1, 200)}"


def main() -> None:
    brands = read_table("brands.tsv")
    products: dict[frozenset[str], str] = {}
    for kind in read_table("product_types.tsv"):
        # One stream a type, so that editing a row leaves the other types' titles alone.
        rng = random.Random(f"{SEED} {kind['type']}")
        makers = [brand for brand in brands if brand["shelf"] == kind["shelf"]]
        for _ in range(rng.randint(*DRAWS_PER_TYPE)):
            brand = rng.choice(makers)
            title = make_title(rng, kind, brand)
            # The same words in another order are the same product.
            words = frozenset(word.strip(",()|-") for word in title.lower().split()) - {""}
            cells = (title, brand["brand"], kind["department"], make_offer(kind, title))
            products.setdefault(words, "\t".join(cells))
    rows = list(products.values())
    # Shuffled, so that ties broken by id do not favor one department.
    random.Random(SEED).shuffle(rows)
    header = "id\ttitle\tbrand\tcategory\tprice\tstock"
    lines = [header, *(f"P{n:05}\t{row}" for n, row in enumerate(rows, 1))]
    CATALOG.parent.mkdir(parents=True, exist_ok=True)
    CATALOG.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
