"""Holding a converted model to what fairseq-generate makes of the checkpoint."""

import math
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import ctranslate2

from .environment import Environment

_MOST_CHECKED = 2000
_HYPOTHESIS = re.compile(r"^H-(\d+)\t\S+\t(.*)$", re.MULTILINE)


def generated(
    environment: Environment,
    checkpoint: Path,
    data: Path,
    sources: Sequence[str],
    limit: int,
    log: Path,
) -> dict[str, str]:
    """The greedy output for each of `sources`, which are `data`'s validation lines, or a sample."""
    with tempfile.TemporaryDirectory() as results:
        arguments = [
            data,
            f"--path={checkpoint}",
            f"--results-path={results}",
            f"--max-len-b={limit}",
            f"--num-shards={math.ceil(len(sources) / _MOST_CHECKED)}",
            *("--gen-subset=valid", "--beam=1", "--batch-size=128", "--num-workers=0", "--cpu"),
        ]
        environment.run("fairseq-generate", arguments, log)
        text = Path(results, "generate-valid.txt").read_text(encoding="utf-8")
    return {sources[int(line)]: output for line, output in _HYPOTHESIS.findall(text)}


def agreement(folder: Path, expected: Mapping[str, str], limit: int, compute_type: str) -> float:
    """The share of sources for which CTranslate2 gives the expected output."""
    translator = ctranslate2.Translator(str(folder), compute_type=compute_type, intra_threads=1)
    results = translator.translate_batch(
        [source.split() for source in expected],
        beam_size=1,
        max_batch_size=64,
        max_decoding_length=limit,
    )
    outputs = (" ".join(result.hypotheses[0]) for result in results)
    same = sum(ours == theirs for ours, theirs in zip(outputs, expected.values(), strict=True))
    return same / max(len(expected), 1)
