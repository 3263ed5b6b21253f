from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TokenKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TOKEN_KIND_UNSPECIFIED: _ClassVar[TokenKind]
    TOKEN_KIND_WORD: _ClassVar[TokenKind]
    TOKEN_KIND_CODE: _ClassVar[TokenKind]
    TOKEN_KIND_SYMBOL: _ClassVar[TokenKind]
    TOKEN_KIND_GLOSSARY: _ClassVar[TokenKind]
TOKEN_KIND_UNSPECIFIED: TokenKind
TOKEN_KIND_WORD: TokenKind
TOKEN_KIND_CODE: TokenKind
TOKEN_KIND_SYMBOL: TokenKind
TOKEN_KIND_GLOSSARY: TokenKind

class Token(_message.Message):
    __slots__ = ("text", "kind", "gap", "target", "guess")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    GAP_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    GUESS_FIELD_NUMBER: _ClassVar[int]
    text: str
    kind: TokenKind
    gap: str
    target: str
    guess: str
    def __init__(self, text: _Optional[str] = ..., kind: _Optional[_Union[TokenKind, str]] = ..., gap: _Optional[str] = ..., target: _Optional[str] = ..., guess: _Optional[str] = ...) -> None: ...

class Alternative(_message.Message):
    __slots__ = ("text", "weight")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    text: str
    weight: float
    def __init__(self, text: _Optional[str] = ..., weight: _Optional[float] = ...) -> None: ...

class Group(_message.Message):
    __slots__ = ("source", "alternatives", "negated")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    ALTERNATIVES_FIELD_NUMBER: _ClassVar[int]
    NEGATED_FIELD_NUMBER: _ClassVar[int]
    source: str
    alternatives: _containers.RepeatedCompositeFieldContainer[Alternative]
    negated: bool
    def __init__(self, source: _Optional[str] = ..., alternatives: _Optional[_Iterable[_Union[Alternative, _Mapping]]] = ..., negated: _Optional[bool] = ...) -> None: ...

class Selection(_message.Message):
    __slots__ = ("size", "offset", "filters", "titles", "scores")
    SIZE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    FILTERS_FIELD_NUMBER: _ClassVar[int]
    TITLES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    size: int
    offset: int
    filters: Filters
    titles: bool
    scores: bool
    def __init__(self, size: _Optional[int] = ..., offset: _Optional[int] = ..., filters: _Optional[_Union[Filters, _Mapping]] = ..., titles: _Optional[bool] = ..., scores: _Optional[bool] = ...) -> None: ...

class Filters(_message.Message):
    __slots__ = ("categories", "brands", "in_stock", "min_price", "max_price")
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    BRANDS_FIELD_NUMBER: _ClassVar[int]
    IN_STOCK_FIELD_NUMBER: _ClassVar[int]
    MIN_PRICE_FIELD_NUMBER: _ClassVar[int]
    MAX_PRICE_FIELD_NUMBER: _ClassVar[int]
    categories: _containers.RepeatedScalarFieldContainer[str]
    brands: _containers.RepeatedScalarFieldContainer[str]
    in_stock: bool
    min_price: float
    max_price: float
    def __init__(self, categories: _Optional[_Iterable[str]] = ..., brands: _Optional[_Iterable[str]] = ..., in_stock: _Optional[bool] = ..., min_price: _Optional[float] = ..., max_price: _Optional[float] = ...) -> None: ...
