"""Training an exported model a little further, against the clock."""

import math
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import sentencepiece
import torch

from ..core.errors import InputError
from ..core.models import TOKENIZER_FILE, ModelFolder, Tokenization
from ..core.query import words_of
from ..core.text import fold
from .batches import make_batches
from .examples import Pair, mask_pair, target_form
from .export import export
from .loss import batch_loss
from .restore import restore

_BATCH_SIZE = 48
_EPOCHS = 2
_LEARNING_RATE = 2e-4  # low, so that the model keeps what it knows
_WARMUP = 0.1
_LABEL_SMOOTHING = 0.1


def fine_tune(
    base: ModelFolder, pairs: Sequence[Pair], folder: Path, seconds: float, threads: int
) -> int:
    """Export the tuned model's files to `folder`, and return how many examples it saw."""
    shape = base.manifest.tokenization
    if shape is None:
        raise InputError(f"{base.path} is not a model that shopglot trained")
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    model = restore(base.path).train()
    vocabulary = (base.path / TOKENIZER_FILE).read_bytes()
    pieces = sentencepiece.SentencePieceProcessor(model_proto=vocabulary)
    examples = list(_as_served(pairs, shape))
    count = math.ceil(len(examples) / _BATCH_SIZE)
    batches = make_batches(examples, pieces, shape.max_tokens, count) if examples else []
    rng = Random(0)
    steps = [batch for _ in range(_EPOCHS) for batch in rng.sample(batches, len(batches))]
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0, fused=True)
    started, seen = time.monotonic(), 0
    for step, batch in enumerate(steps):
        # The rate falls to nothing by the last step or the deadline, whichever is nearer.
        done = max((step + 0.5) / len(steps), (time.monotonic() - started) / seconds)
        if done >= 1:
            break
        rate = _LEARNING_RATE * min(done / _WARMUP, (1 - done) / (1 - _WARMUP))
        optimizer.param_groups[0]["lr"] = rate
        batch_loss(model, batch, _LABEL_SMOOTHING).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        seen += len(batch.source)
    export(model, vocabulary, folder)
    return seen


def _as_served(pairs: Sequence[Pair], shape: Tokenization) -> Iterator[Pair]:
    for source, target in pairs:
        source = " ".join(words_of(source))
        if shape.keep_accents is not None:
            source = fold(source, shape.keep_accents)
        pair = source, target_form(target)
        if (masked := mask_pair(*pair, names=False) if shape.masking else pair) and all(masked):
            yield masked
