"""An answer as text for a person."""

from ..pipeline import Answer


def describe_answer(
    answer: Answer, products: int = 16, timings: bool = False, offset: int = 0
) -> str:
    def line(label: str, text: str, stage: str = "") -> str:
        took = answer.timings_ms.get(stage) if timings else None
        return f"{label:<13}{text}" + (f"   [{stage} {took:.1f} ms]" if took else "")

    lines = [line("typed", answer.query[:200])]
    if answer.error:
        lines.append(line("refused", answer.error))
    else:
        lines.append(line("corrected", answer.corrected, "corrector"))
        lines.append(line("translation", answer.translation, "translator"))
        lines += [line("why", note) for note in answer.notes]
        marks = " (cached)" * answer.cached + " (degraded: a stage was down)" * answer.degraded
        lines.append(line("products", f"{len(answer.product_ids) or 'none'}{marks}", "search"))
        width = max(map(len, answer.product_ids), default=0)
        found = list(zip(answer.product_ids, answer.titles, strict=True))[:products]
        for at, (id_, title) in enumerate(found):
            score = f"{answer.scores[at]:7.2f}  " if answer.scores else ""
            lines.append(f"{offset + at + 1:>4}  {id_:<{width}}  {score}{title}")
    return "\n".join(map(printable, lines))


def printable(text: str) -> str:
    """A title's control characters must not drive the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
