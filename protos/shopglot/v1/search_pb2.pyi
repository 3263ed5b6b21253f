from shopglot.v1 import query_pb2 as _query_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RetrieveRequest(_message.Message):
    __slots__ = ("tasks",)
    TASKS_FIELD_NUMBER: _ClassVar[int]
    tasks: _containers.RepeatedCompositeFieldContainer[SearchTask]
    def __init__(self, tasks: _Optional[_Iterable[_Union[SearchTask, _Mapping]]] = ...) -> None: ...

class SearchTask(_message.Message):
    __slots__ = ("text", "groups", "with_titles", "explain", "typed", "selection")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    WITH_TITLES_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    TYPED_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    text: str
    groups: _containers.RepeatedCompositeFieldContainer[_query_pb2.Group]
    with_titles: bool
    explain: bool
    typed: str
    selection: _query_pb2.Selection
    def __init__(self, text: _Optional[str] = ..., groups: _Optional[_Iterable[_Union[_query_pb2.Group, _Mapping]]] = ..., with_titles: _Optional[bool] = ..., explain: _Optional[bool] = ..., typed: _Optional[str] = ..., selection: _Optional[_Union[_query_pb2.Selection, _Mapping]] = ...) -> None: ...

class RetrieveResponse(_message.Message):
    __slots__ = ("hits", "fingerprint")
    HITS_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    hits: _containers.RepeatedCompositeFieldContainer[Hits]
    fingerprint: str
    def __init__(self, hits: _Optional[_Iterable[_Union[Hits, _Mapping]]] = ..., fingerprint: _Optional[str] = ...) -> None: ...

class Hits(_message.Message):
    __slots__ = ("product_ids", "titles", "notes", "scores")
    PRODUCT_IDS_FIELD_NUMBER: _ClassVar[int]
    TITLES_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    product_ids: _containers.RepeatedScalarFieldContainer[str]
    titles: _containers.RepeatedScalarFieldContainer[str]
    notes: _containers.RepeatedScalarFieldContainer[str]
    scores: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, product_ids: _Optional[_Iterable[str]] = ..., titles: _Optional[_Iterable[str]] = ..., notes: _Optional[_Iterable[str]] = ..., scores: _Optional[_Iterable[float]] = ...) -> None: ...
