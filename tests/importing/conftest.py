"""Tiny models, trained here on a few phrases and saved as their toolkits save them."""

import json
from types import SimpleNamespace

import pytest
import sentencepiece

PHRASES = [
    ("silla roja", "red chair", "chaise rouge"),
    ("mesa grande", "large table", "grande table"),
    ("botas de lluvia", "rain boots", "bottes de pluie"),
    ("toalla azul", "blue towel", "serviette bleue"),
    ("reloj", "watch", "montre"),
]
SHAPE = {
    "d_model": 32,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 64,
    "decoder_ffn_dim": 64,
    "max_position_embeddings": 48,
    "dropout": 0.0,
    "init_std": 0.1,
    "scale_embedding": True,
}


@pytest.fixture(scope="session")
def phrases():
    return PHRASES


@pytest.fixture(scope="session")
def pieces(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("pieces") / "source"
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(text for row in PHRASES for text in row),
        model_prefix=str(prefix),
        vocab_size=60,
        model_type="bpe",
        minloglevel=2,
    )
    path = prefix.with_suffix(".model")
    processor = sentencepiece.SentencePieceProcessor(str(path))
    tokens = processor.id_to_piece(list(range(3, len(processor))))
    return SimpleNamespace(path=path, processor=processor, tokens=tokens)


@pytest.fixture(scope="session", params=["marian", "m2m-100", "nllb"])
def tiny(request, pieces, tmp_path_factory):
    """Each learns English and French, so that only the right tag gives the right output."""
    import torch
    import transformers

    torch.manual_seed(1)
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp(request.param)
    tokenizer, encode = _TOKENIZERS[request.param](transformers, pieces, folder)
    if request.param == "marian":
        pad = tokenizer.pad_token_id
        ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
        config = transformers.MarianConfig(vocab_size=pad + 1, **ids, **SHAPE)
        model = transformers.MarianMTModel(config)
    else:
        known = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
        size = len(known) + getattr(tokenizer, "num_madeup_words", 0)
        config = transformers.M2M100Config(
            vocab_size=size, encoder_layerdrop=0.0, decoder_layerdrop=0.0, **SHAPE
        )
        model = transformers.M2M100ForConditionalGeneration(config)
    rows = [encode(es, *to) for es, en, fr in PHRASES for to in (("en", en), ("fr", fr))]
    batch = transformers.DataCollatorForSeq2Seq(tokenizer)(rows)
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(150):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        if request.param == "marian":  # its decoder starts from an embedding of zeros
            model.get_input_embeddings().weight.grad[pad] = 0
        optimizer.step()
    model.eval().save_pretrained(folder / "saved")
    tokenizer.save_pretrained(folder / "saved")
    return SimpleNamespace(folder=folder / "saved", model=model, tokenizer=tokenizer, encode=encode)


def _vocabulary(folder, tokens):
    (folder / "vocab.json").write_text(json.dumps({t: at for at, t in enumerate(tokens)}))
    return str(folder / "vocab.json")


def _marian(transformers, pieces, folder):
    tags = {"en": ">>eng<<", "fr": ">>fra<<"}
    vocabulary = _vocabulary(folder, ["</s>", "<unk>", *tags.values(), *pieces.tokens, "<pad>"])
    tokenizer = transformers.MarianTokenizer(str(pieces.path), str(pieces.path), vocabulary)
    return tokenizer, lambda text, to, target: tokenizer(f"{tags[to]} {text}", text_target=target)


def _m2m_100(transformers, pieces, folder):
    vocabulary = _vocabulary(folder, ["<s>", "<pad>", "</s>", "<unk>", *pieces.tokens])
    tokenizer = transformers.M2M100Tokenizer(vocabulary, str(pieces.path), src_lang="es")
    return _tagging(tokenizer, {"en": "en", "fr": "fr"})


def _nllb(transformers, pieces, folder):
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *(t for t in pieces.tokens if len(t) == 1)]
    vocabulary = {token: at for at, token in enumerate(tokens)}
    tokenizer = transformers.NllbTokenizer(vocabulary, [], src_lang="spa_Latn")
    return _tagging(tokenizer, {"en": "eng_Latn", "fr": "fra_Latn"})


def _tagging(tokenizer, codes):
    def encode(text, to, target):
        tokenizer.tgt_lang = codes[to]
        return tokenizer(text, text_target=target)

    return tokenizer, encode


_TOKENIZERS = {"marian": _marian, "m2m-100": _m2m_100, "nllb": _nllb}
