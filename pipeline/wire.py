"""The gateway's messages, to and from their Python forms."""

from shopglot.v1 import gateway_pb2 as messages

from ..core.errors import InputError
from ..core.query import check_length
from ..services.wire import read_groups, read_selection, write_groups, write_selection
from .answers import Answer, Query

MAX_NAME_CHARACTERS = 128
MAX_KEY_CHARACTERS = 256


def check_limits(query: Query) -> None:
    check_length(query.text)
    if len(query.lang) > MAX_NAME_CHARACTERS or len(query.variant) > MAX_NAME_CHARACTERS:
        raise InputError(f"a language or variant has more than {MAX_NAME_CHARACTERS} characters")
    if query.key and len(query.key) > MAX_KEY_CHARACTERS:
        raise InputError(f"the key has more than {MAX_KEY_CHARACTERS} characters")
    if query.selection:
        query.selection.checked()


def sendable(text: str) -> str:
    """A shell can hand over bytes that are not UTF-8, which protobuf would refuse."""
    return text.encode(errors="replace").decode()


def write_query(query: Query) -> messages.Query:
    return messages.Query(
        text=sendable(query.text),
        language=sendable(query.lang),
        variant=sendable(query.variant),
        bypass_cache=query.bypass_cache,
        details=query.details,
        explain=query.explain,
        selection=write_selection(query.selection.checked()) if query.selection else None,
        key=sendable(query.key) if query.key else None,
    )


def read_query(m: messages.Query) -> Query:
    selection = read_selection(m.selection) if m.HasField("selection") else None
    return Query(
        m.text, m.language, m.variant, m.bypass_cache, m.details, m.explain, selection, m.key
    )


def write_answer(answer: Answer, with_groups: bool) -> messages.Answer:
    return messages.Answer(
        query=answer.query,
        corrected=answer.corrected,
        translation=answer.translation,
        product_ids=answer.product_ids,
        degraded=answer.degraded,
        cached=answer.cached,
        language=answer.language,
        variant=answer.variant,
        error=answer.error,
        groups=write_groups(answer.groups) if with_groups else (),
        titles=answer.titles,
        notes=answer.notes,
        timings_ms=answer.timings_ms,
        model_tokens=answer.model_tokens,
        scores=answer.scores or None,
    )


def read_answer(message: messages.Answer) -> Answer:
    return Answer(
        query=message.query,
        corrected=message.corrected,
        translation=message.translation,
        product_ids=tuple(message.product_ids),
        degraded=message.degraded,
        cached=message.cached,
        language=message.language,
        variant=message.variant,
        error=message.error,
        groups=read_groups(message.groups),
        titles=tuple(message.titles),
        notes=list(message.notes),
        timings_ms=dict(message.timings_ms),
        model_tokens=message.model_tokens,
        scores=tuple(scores) if (scores := message.scores) else (),
    )
