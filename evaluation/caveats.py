"""What a reader should know before trusting a system's scores."""

from collections.abc import Iterator

from .scores import Scores


def caveats(scores: Scores) -> Iterator[str]:
    if scores.refused:
        yield f"Queries refused, and scored as failures: {scores.refused:,}."
    if not scores.misspelled:
        yield "No typed query differs from its right one, so robustness is not measured."
    if scores.ndcg_left_out:
        yield f"Rows left out of ndcg, as the right query finds nothing: {scores.ndcg_left_out:,}."
    if "damaged" in scores.figures and "right_equal" not in scores.figures:
        yield (
            "right_equal, right_consistency and right_ndcg need the right queries' outputs with no"
            " corrector: give eval --uncorrected VARIANT, or score the uncorrected_* columns."
        )
    if "judged_share" in scores.figures and not scores["judged_share"]:
        yield "No product found has a judgment: are the judgments for this catalog?"
    if not {"chrf", "judged_ndcg"} & set(scores.figures):
        yield (
            "With no references or judgments, nothing here measures quality: a system that always"
            " gives one answer would be perfect on equal, consistency and ndcg."
        )
