from shopglot.v1 import status_pb2 as _status_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SwapRequest(_message.Message):
    __slots__ = ("name", "replacement")
    NAME_FIELD_NUMBER: _ClassVar[int]
    REPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    name: str
    replacement: str
    def __init__(self, name: _Optional[str] = ..., replacement: _Optional[str] = ...) -> None: ...

class SwapResponse(_message.Message):
    __slots__ = ("fingerprints",)
    class FingerprintsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FINGERPRINTS_FIELD_NUMBER: _ClassVar[int]
    fingerprints: _containers.ScalarMap[str, str]
    def __init__(self, fingerprints: _Optional[_Mapping[str, str]] = ...) -> None: ...

class ReloadRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReloadResponse(_message.Message):
    __slots__ = ("fingerprints",)
    class FingerprintsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FINGERPRINTS_FIELD_NUMBER: _ClassVar[int]
    fingerprints: _containers.ScalarMap[str, str]
    def __init__(self, fingerprints: _Optional[_Mapping[str, str]] = ...) -> None: ...

class PrepareSwapRequest(_message.Message):
    __slots__ = ("name", "replacement", "ticket")
    NAME_FIELD_NUMBER: _ClassVar[int]
    REPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    TICKET_FIELD_NUMBER: _ClassVar[int]
    name: str
    replacement: str
    ticket: str
    def __init__(self, name: _Optional[str] = ..., replacement: _Optional[str] = ..., ticket: _Optional[str] = ...) -> None: ...

class PrepareSwapResponse(_message.Message):
    __slots__ = ("snapshot",)
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    snapshot: _status_pb2.Snapshot
    def __init__(self, snapshot: _Optional[_Union[_status_pb2.Snapshot, _Mapping]] = ...) -> None: ...

class FinishSwapRequest(_message.Message):
    __slots__ = ("ticket", "commit")
    TICKET_FIELD_NUMBER: _ClassVar[int]
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    ticket: str
    commit: bool
    def __init__(self, ticket: _Optional[str] = ..., commit: _Optional[bool] = ...) -> None: ...

class FinishSwapResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
