"""The paper's table 6, and which reading of its copy task those figures bear out."""

from collections.abc import Callable

from ..findings import Cell, Table
from .copy_strings import IN_TEST, OUT_TEST, Strings

UNKNOWNS, PLAIN, REPLACED = "% unknown", "BLEU", "BLEU, replaced"
_SIZES = (164, 125, 100, 80, 60)
TABLE_6 = {
    row: dict(zip(_SIZES, figures, strict=True))
    for row, figures in {
        (IN_TEST, UNKNOWNS): (0, 0.2, 5, 17, 29.5),
        (IN_TEST, PLAIN): (92.9, 95.8, 77.6, 24.9, 1.9),
        (IN_TEST, REPLACED): (92.9, 96.6, 98.4, 98.5, 98.7),
        (OUT_TEST, UNKNOWNS): (0, 9.2, 13.8, 25, 36),
        (OUT_TEST, PLAIN): (54.5, 63.7, 52.3, 15.3, 0.9),
        (OUT_TEST, REPLACED): (54.4, 96.6, 98.7, 99.1, 99.5),
    }.items()
}


def bleu_kept(unknown_share: float, tokens_each: int) -> float:
    """The BLEU of a perfect copy, by characters, when a share of them is written as unknown.

    An n-gram survives with the nth power of the rest, and n is 2.5 on average.
    """
    return float(100 * (1 - unknown_share) ** 2.5 / (1 + (tokens_each - 1) * unknown_share))


def reading_table() -> Table:
    paper, sizes = Strings(), _SIZES[1:]

    def row(
        test: str, measure: str, origin: str, figure: Callable[[int], float]
    ) -> list[str | Cell]:
        return [test, measure, origin, *(Cell(figure(size)) for size in sizes)]

    def unknown(test: str, size: int) -> float:
        return TABLE_6[test, UNKNOWNS][size] / 100

    def uniform(test: str, characters: int) -> list[list[str | Cell]]:
        alike = f"if {characters} characters are equally common"
        return [
            row(test, UNKNOWNS, "in the paper", lambda size: 100 * unknown(test, size)),
            row(test, UNKNOWNS, alike, lambda size: 100 * (1 - size / characters)),
        ]

    def kept(test: str) -> list[list[str | Cell]]:
        measure, plain, replaced = "% of BLEU kept", TABLE_6[test, PLAIN], TABLE_6[test, REPLACED]
        return [
            row(test, measure, "in the paper", lambda size: 100 * plain[size] / replaced[size]),
            row(test, measure, "if <unk> is 1 token", lambda s: bleu_kept(unknown(test, s), 1)),
            row(test, measure, "if <unk> is 3 tokens", lambda s: bleu_kept(unknown(test, s), 3)),
        ]

    share = paper.unseen_share
    mixed = row(
        OUT_TEST,
        UNKNOWNS,
        f"if {share:.0%} are unseen, and the rest as in-test",
        lambda size: 100 * (share + (1 - share) * unknown(IN_TEST, size)),
    )
    return Table(
        "reading",
        "Which reading the paper's own figures bear out",
        ["Test", "Measure", "Origin", *map(str, sizes)],
        [
            *uniform(IN_TEST, paper.characters),
            *uniform(OUT_TEST, paper.out_characters),
            mixed,
            *kept(IN_TEST),
            *kept(OUT_TEST),
        ],
        "Nothing of ours is in this table. BLEU kept is that without replacement over that with it."
        " One share of unseen characters explains all four out-test rates, and a uniform draw none."
        " BLEU by characters, with the three tokens that sacreBLEU makes of <unk>, explains the"
        " scores at 125 and 100; those at 80 and 60 are lower than either way of counting allows."
        " The in-test rates cannot come from equally common characters, which the paper's text"
        " describes and we draw: so our rates are higher, and our BLEU without replacement is not"
        " comparable with the paper's.",
    )
