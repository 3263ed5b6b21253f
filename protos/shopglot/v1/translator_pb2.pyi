from shopglot.v1 import query_pb2 as _query_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TranslateRequest(_message.Message):
    __slots__ = ("tasks",)
    TASKS_FIELD_NUMBER: _ClassVar[int]
    tasks: _containers.RepeatedCompositeFieldContainer[TranslationTask]
    def __init__(self, tasks: _Optional[_Iterable[_Union[TranslationTask, _Mapping]]] = ...) -> None: ...

class TranslationTask(_message.Message):
    __slots__ = ("tokens", "model", "phrases", "beam", "explain")
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PHRASES_FIELD_NUMBER: _ClassVar[int]
    BEAM_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    tokens: _containers.RepeatedCompositeFieldContainer[_query_pb2.Token]
    model: str
    phrases: str
    beam: int
    explain: bool
    def __init__(self, tokens: _Optional[_Iterable[_Union[_query_pb2.Token, _Mapping]]] = ..., model: _Optional[str] = ..., phrases: _Optional[str] = ..., beam: _Optional[int] = ..., explain: _Optional[bool] = ...) -> None: ...

class TranslateResponse(_message.Message):
    __slots__ = ("translations", "fingerprint")
    TRANSLATIONS_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    translations: _containers.RepeatedCompositeFieldContainer[Translation]
    fingerprint: str
    def __init__(self, translations: _Optional[_Iterable[_Union[Translation, _Mapping]]] = ..., fingerprint: _Optional[str] = ...) -> None: ...

class Translation(_message.Message):
    __slots__ = ("text", "groups", "model_tokens", "notes")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    MODEL_TOKENS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    text: str
    groups: _containers.RepeatedCompositeFieldContainer[_query_pb2.Group]
    model_tokens: int
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, text: _Optional[str] = ..., groups: _Optional[_Iterable[_Union[_query_pb2.Group, _Mapping]]] = ..., model_tokens: _Optional[int] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...
