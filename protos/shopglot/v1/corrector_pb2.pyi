from shopglot.v1 import query_pb2 as _query_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CorrectRequest(_message.Message):
    __slots__ = ("tasks",)
    TASKS_FIELD_NUMBER: _ClassVar[int]
    tasks: _containers.RepeatedCompositeFieldContainer[CorrectionTask]
    def __init__(self, tasks: _Optional[_Iterable[_Union[CorrectionTask, _Mapping]]] = ...) -> None: ...

class CorrectionTask(_message.Message):
    __slots__ = ("tokens", "models", "threshold", "explain")
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    tokens: _containers.RepeatedCompositeFieldContainer[_query_pb2.Token]
    models: _containers.RepeatedScalarFieldContainer[str]
    threshold: float
    explain: bool
    def __init__(self, tokens: _Optional[_Iterable[_Union[_query_pb2.Token, _Mapping]]] = ..., models: _Optional[_Iterable[str]] = ..., threshold: _Optional[float] = ..., explain: _Optional[bool] = ...) -> None: ...

class CorrectResponse(_message.Message):
    __slots__ = ("corrections", "fingerprint")
    CORRECTIONS_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    corrections: _containers.RepeatedCompositeFieldContainer[Correction]
    fingerprint: str
    def __init__(self, corrections: _Optional[_Iterable[_Union[Correction, _Mapping]]] = ..., fingerprint: _Optional[str] = ...) -> None: ...

class Correction(_message.Message):
    __slots__ = ("tokens", "language", "notes")
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    tokens: _containers.RepeatedCompositeFieldContainer[_query_pb2.Token]
    language: str
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, tokens: _Optional[_Iterable[_Union[_query_pb2.Token, _Mapping]]] = ..., language: _Optional[str] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...
