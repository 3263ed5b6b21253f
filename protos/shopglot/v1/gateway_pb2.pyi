from shopglot.v1 import query_pb2 as _query_pb2
from shopglot.v1 import status_pb2 as _status_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Query(_message.Message):
    __slots__ = ("text", "language", "variant", "bypass_cache", "details", "explain", "selection", "key")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VARIANT_FIELD_NUMBER: _ClassVar[int]
    BYPASS_CACHE_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    text: str
    language: str
    variant: str
    bypass_cache: bool
    details: bool
    explain: bool
    selection: _query_pb2.Selection
    key: str
    def __init__(self, text: _Optional[str] = ..., language: _Optional[str] = ..., variant: _Optional[str] = ..., bypass_cache: _Optional[bool] = ..., details: _Optional[bool] = ..., explain: _Optional[bool] = ..., selection: _Optional[_Union[_query_pb2.Selection, _Mapping]] = ..., key: _Optional[str] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("query", "corrected", "translation", "product_ids", "degraded", "cached", "language", "variant", "error", "groups", "titles", "notes", "timings_ms", "model_tokens", "scores")
    class TimingsMsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    QUERY_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    TRANSLATION_FIELD_NUMBER: _ClassVar[int]
    PRODUCT_IDS_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    CACHED_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VARIANT_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    TITLES_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    TIMINGS_MS_FIELD_NUMBER: _ClassVar[int]
    MODEL_TOKENS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    query: str
    corrected: str
    translation: str
    product_ids: _containers.RepeatedScalarFieldContainer[str]
    degraded: bool
    cached: bool
    language: str
    variant: str
    error: str
    groups: _containers.RepeatedCompositeFieldContainer[_query_pb2.Group]
    titles: _containers.RepeatedScalarFieldContainer[str]
    notes: _containers.RepeatedScalarFieldContainer[str]
    timings_ms: _containers.ScalarMap[str, float]
    model_tokens: int
    scores: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, query: _Optional[str] = ..., corrected: _Optional[str] = ..., translation: _Optional[str] = ..., product_ids: _Optional[_Iterable[str]] = ..., degraded: _Optional[bool] = ..., cached: _Optional[bool] = ..., language: _Optional[str] = ..., variant: _Optional[str] = ..., error: _Optional[str] = ..., groups: _Optional[_Iterable[_Union[_query_pb2.Group, _Mapping]]] = ..., titles: _Optional[_Iterable[str]] = ..., notes: _Optional[_Iterable[str]] = ..., timings_ms: _Optional[_Mapping[str, float]] = ..., model_tokens: _Optional[int] = ..., scores: _Optional[_Iterable[float]] = ...) -> None: ...

class SearchRequest(_message.Message):
    __slots__ = ("query",)
    QUERY_FIELD_NUMBER: _ClassVar[int]
    query: Query
    def __init__(self, query: _Optional[_Union[Query, _Mapping]] = ...) -> None: ...

class SearchResponse(_message.Message):
    __slots__ = ("answer",)
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    answer: Answer
    def __init__(self, answer: _Optional[_Union[Answer, _Mapping]] = ...) -> None: ...

class BatchSearchRequest(_message.Message):
    __slots__ = ("queries",)
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    queries: _containers.RepeatedCompositeFieldContainer[Query]
    def __init__(self, queries: _Optional[_Iterable[_Union[Query, _Mapping]]] = ...) -> None: ...

class BatchSearchResponse(_message.Message):
    __slots__ = ("answers",)
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    answers: _containers.RepeatedCompositeFieldContainer[Answer]
    def __init__(self, answers: _Optional[_Iterable[_Union[Answer, _Mapping]]] = ...) -> None: ...

class RewriteRequest(_message.Message):
    __slots__ = ("query", "fields")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    query: Query
    fields: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, query: _Optional[_Union[Query, _Mapping]] = ..., fields: _Optional[_Iterable[str]] = ...) -> None: ...

class RewriteResponse(_message.Message):
    __slots__ = ("answer", "engine_query")
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    ENGINE_QUERY_FIELD_NUMBER: _ClassVar[int]
    answer: Answer
    engine_query: str
    def __init__(self, answer: _Optional[_Union[Answer, _Mapping]] = ..., engine_query: _Optional[str] = ...) -> None: ...

class DescribeRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DescribeResponse(_message.Message):
    __slots__ = ("languages", "variants", "cache", "usage", "fingerprints", "models")
    class FingerprintsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class ModelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    VARIANTS_FIELD_NUMBER: _ClassVar[int]
    CACHE_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINTS_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    languages: _containers.RepeatedScalarFieldContainer[str]
    variants: _containers.RepeatedScalarFieldContainer[str]
    cache: str
    usage: _containers.RepeatedCompositeFieldContainer[_status_pb2.Usage]
    fingerprints: _containers.ScalarMap[str, str]
    models: _containers.ScalarMap[str, str]
    def __init__(self, languages: _Optional[_Iterable[str]] = ..., variants: _Optional[_Iterable[str]] = ..., cache: _Optional[str] = ..., usage: _Optional[_Iterable[_Union[_status_pb2.Usage, _Mapping]]] = ..., fingerprints: _Optional[_Mapping[str, str]] = ..., models: _Optional[_Mapping[str, str]] = ...) -> None: ...
