"""A model's language tags and prompt, read off its vocabulary."""

import re
from collections.abc import Set

import langcodes

from ...core.errors import InputError
from ...core.models import QUERY_SLOT, Conventions, TokenizerKind
from .ct2_folder import Contents
from .request import Request

# M2M-100's and NLLB's: the input starts with its language, and so does the output.
_LANGUAGE_TAG = re.compile(r"__([a-z]{2,3})__|([a-z]{3}_[A-Z][a-z]{3})")
# Marian's, when it has several target languages: the input starts with the one wanted.
_WANTED_TAG = re.compile(r">>([a-z]{2,3}(?:_\w+)?)<<")
_T5_TOKEN = "<extra_id_0>"


def conventions_of(
    contents: Contents, request: Request, origin: str, tokenizer: TokenizerKind
) -> Conventions:
    reads, writes, config = contents
    source_tag, target_tag, prompt = request.source_tag, request.target_tag, request.prompt
    if source_tag is None:
        source_tag = _tag(reads, _WANTED_TAG, request.output_language, "--source-tag") or _tag(
            reads, _LANGUAGE_TAG, request.source_language, "--source-tag"
        )
    if target_tag is None:
        target_tag = _tag(writes, _LANGUAGE_TAG, request.output_language, "--target-tag")
    for tags, known in ((source_tag, reads), (target_tag, writes)):
        if unknown := set(tags.split()) - known:
            raise InputError(f"the model's vocabulary has no token {min(unknown)!r}")
    if prompt is None:
        is_t5 = {_T5_TOKEN, f"▁{_T5_TOKEN}"} & reads
        prompt = _t5_prompt(request) if is_t5 and not request.corrector else QUERY_SLOT
    end = config.get("eos_token") or "</s>"
    # OpenNMT's models, which start their output with <s>, are trained on input without an end.
    wants_end = request.end_token
    if wants_end is None:
        wants_end = config.get("decoder_start_token", "<s>") != "<s>"
    return Conventions(
        origin=origin,
        tokenizer=tokenizer,
        prompt=prompt,
        source_prefix=tuple(source_tag.split()),
        source_suffix=(end,) if wants_end and not config.get("add_source_eos") else (),
        target_prefix=tuple(target_tag.split()),
        end_token=end,
    )


def _tag(tokens: Set[str], form: re.Pattern[str], language: str, option: str) -> str:
    """The token of this form that names `language`; none if no token has the form."""
    tags = {m[0]: m[m.lastindex or 0] for m in map(form.fullmatch, sorted(tokens)) if m}
    fitting = [tag for tag, code in tags.items() if _language(code) == _language(language)]
    if len(fitting) > 1:
        raise InputError(
            f"the model has several tags for {language}: choose {' or '.join(fitting)} by {option}"
        )
    if tags and not fitting:
        raise InputError(
            f"the model has no tag for {language} like {min(tags)}: give one as {option}"
        )
    return "".join(fitting)


def _language(code: str) -> str:
    """`es` of `spa_Latn`, and `ar` of `arb_Arab`."""
    return langcodes.standardize_tag(code.partition("_")[0], macro=True)


def _t5_prompt(request: Request) -> str:
    source, target = (
        langcodes.get(code).display_name()
        for code in (request.source_language, request.target_language)
    )
    return f"translate {source} to {target}: {QUERY_SLOT}"
