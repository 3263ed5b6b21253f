from pathlib import Path
from typing import Annotated

from typer import Argument

from .. import options, scoring


def score(
    outputs: Annotated[
        Path,
        Argument(
            metavar="OUTPUTS",
            help="A table: typed, right, typed_translation, right_translation, and optionally"
            " typed_ids, right_ids and reference.",
        ),
    ],
    qrels: scoring.Qrels = None,
    misspelled_share: scoring.MisspelledShare = scoring.MISSPELLED_SHARE,
    seed: scoring.Seed = scoring.SEED,
    as_json: options.Json = False,
) -> None:
    """Score the outputs of any other system, as eval would."""
    from ... import evaluation

    rows = evaluation.read_outputs(outputs)
    settings = scoring.read_scoring(qrels, misspelled_share, seed)
    scoring.print_scores(evaluation.score(rows, settings), as_json)
