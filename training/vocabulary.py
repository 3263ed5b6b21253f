"""Learning the SentencePiece model that source and target share."""

import io
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import sentencepiece

from ..core.masking import MASKS
from ..core.models import Tokenization
from ..core.vocabulary import PADDING, split_words
from .examples import Pair
from .recipe import Tokenizer

_RAREST_LETTER = 1e-4  # occurrences a sentence


def learn_vocabulary(
    pairs: Sequence[Pair], settings: Tokenizer, keep_accents: str | None, by_word: bool = False
) -> tuple[bytes, Tokenization]:
    """With `by_word`, lengths are counted in words, which the pieces only spell."""
    sentences = [side for pair in pairs for side in pair]
    masks = list(MASKS) if settings.masking else []
    counts = Counter("".join(sentences))
    common = [letter for letter, _ in counts.most_common() if letter not in {" ", *masks}]
    least = 0 if settings.verbatim else len(sentences) * _RAREST_LETTER
    learnable = [letter for letter in common if counts[letter] >= least]
    alphabet = "".join(sorted(learnable[: settings.max_characters]))
    unseen = str.maketrans(dict.fromkeys(common[len(alphabet) :], " "))
    # A vocabulary's size counts the special tokens, the word boundary and the letters too.
    unmerged = PADDING + 2 + len(masks) + len(alphabet)
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(sentence.translate(unseen) for sentence in sentences),
        model_writer=model,
        model_type="bpe" if settings.merges else "char",
        vocab_size=unmerged + settings.merges,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        user_defined_symbols=masks,
        pad_id=PADDING,
        num_threads=1,
        minloglevel=2,
    )
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    split = map(split_words, sentences) if by_word else pieces.encode(sentences, num_threads=1)
    lengths = np.array([len(tokens) for tokens in split])
    tokens_per_word = lengths.sum() / sum(len(sentence.split()) for sentence in sentences)
    ratios = lengths[1::2] / np.maximum(lengths[0::2], 1)
    return model.getvalue(), Tokenization(
        merges=max(len(pieces) - unmerged, 0),  # a small corpus allows fewer than were asked
        alphabet=alphabet,
        keep_accents=keep_accents,
        masking=settings.masking,
        max_tokens=math.ceil(settings.max_words * tokens_per_word) + 2,
        output_ratio=round(float(np.quantile(ratios, 0.98)), 2),
        verbatim=settings.verbatim,
    )


def commonest_words(pairs: Sequence[Pair], count: int) -> list[str]:
    """Of the targets."""
    counts = Counter(word for _, target in pairs for word in split_words(target))
    return [word for word, _ in counts.most_common(count)]
