from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetStatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetStatusResponse(_message.Message):
    __slots__ = ("snapshot", "usage", "batches")
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    BATCHES_FIELD_NUMBER: _ClassVar[int]
    snapshot: Snapshot
    usage: Usage
    batches: int
    def __init__(self, snapshot: _Optional[_Union[Snapshot, _Mapping]] = ..., usage: _Optional[_Union[Usage, _Mapping]] = ..., batches: _Optional[int] = ...) -> None: ...

class Snapshot(_message.Message):
    __slots__ = ("fingerprint", "models", "catalog_language")
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    CATALOG_LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    fingerprint: str
    models: _containers.RepeatedScalarFieldContainer[str]
    catalog_language: str
    def __init__(self, fingerprint: _Optional[str] = ..., models: _Optional[_Iterable[str]] = ..., catalog_language: _Optional[str] = ...) -> None: ...

class Usage(_message.Message):
    __slots__ = ("service", "instance", "cpu_seconds", "rss_bytes")
    SERVICE_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_FIELD_NUMBER: _ClassVar[int]
    CPU_SECONDS_FIELD_NUMBER: _ClassVar[int]
    RSS_BYTES_FIELD_NUMBER: _ClassVar[int]
    service: str
    instance: str
    cpu_seconds: float
    rss_bytes: int
    def __init__(self, service: _Optional[str] = ..., instance: _Optional[str] = ..., cpu_seconds: _Optional[float] = ..., rss_bytes: _Optional[int] = ...) -> None: ...
