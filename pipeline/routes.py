"""Which models answer a query, given its variant and language and what the stages have loaded."""

from collections.abc import Mapping
from typing import NamedTuple

from ..core.errors import InputError
from ..core.stages import Snapshot
from .variants import DEFAULT, Variant

AUTO = "auto"
_NEVER = 2.0  # a threshold that no confidence reaches


class Route(NamedTuple):
    variant: Variant
    language: str  # assumed, unless the corrector finds another
    spellers: tuple[str, ...]
    threshold: float

    def models(self, language: str) -> tuple[str, str]:
        """The neural model and the phrase table."""
        return _named(self.variant.translator, language), _named(self.variant.phrases, language)


class Routes:
    def __init__(
        self, variants: Mapping[str, Variant], snapshots: Mapping[str, Snapshot], language: str
    ) -> None:
        self.catalog_language = snapshots["search"].catalog_language
        self.variants = dict(variants)
        self._default = _primary(language)
        self._loaded = {name for snapshot in snapshots.values() for name in snapshot.models}
        self._routes: dict[tuple[str, str], Route] = {}
        for name, variant in variants.items():
            served = self._served(variant)
            for code in served:
                self._routes[name, code] = self._route(variant, code, [code])
            if served:
                self._routes[name, AUTO] = self._route(variant, served[0], served)
        self.languages = list(dict.fromkeys(code for _, code in self._routes if code != AUTO))

    def find(self, variant: str, language: str) -> Route:
        variant, language = variant or DEFAULT, _primary(language) or self._default
        if route := self._routes.get((variant, language)):
            return route
        if variant not in self.variants:
            raise InputError(
                f"unknown variant {variant[:40]!r}; there are {', '.join(self.variants)}"
            )
        served = ", ".join(code for name, code in self._routes if name == variant)
        missing = [
            n for n in self._needs(self.variants[variant], language) if n not in self._loaded
        ]
        if language in self.languages and missing:
            raise InputError(
                f"variant {variant!r} needs the model {missing[0]!r}, which is not loaded"
            )
        raise InputError(f"unknown language {language[:40]!r}; variant {variant!r} serves {served}")

    def _served(self, variant: Variant) -> list[str]:
        """The default language first, the catalog's last."""
        named = {name.rpartition("/")[2].partition("-")[0] for name in self._loaded} - {"."}
        codes = {variant.language} if variant.language else named
        foreign = sorted(
            codes - {self.catalog_language}, key=lambda code: (code != self._default, code)
        )
        served = [code for code in foreign if self._loaded.issuperset(self._needs(variant, code))]
        return [*served, self.catalog_language]

    def _needs(self, variant: Variant, language: str) -> list[str]:
        models = (variant.corrector, variant.translator, variant.phrases)
        return [_named(model, language) for model in models if model]

    def _route(self, variant: Variant, language: str, candidates: list[str]) -> Route:
        if variant.detect_catalog_language:
            candidates = [*candidates, self.catalog_language]
        spellers = tuple(
            filter(None, (self._speller(variant, code) for code in dict.fromkeys(candidates)))
        )
        if variant.corrector:
            return Route(variant, language, spellers, variant.threshold)
        return Route(variant, language, spellers if len(spellers) > 1 else (), _NEVER)

    def _speller(self, variant: Variant, language: str) -> str:
        """The variant's own, or else the shipped one."""
        shipped = f"{language}-speller"
        own = _named(variant.corrector, language)
        foreign_only = (
            language == self.catalog_language
            and own == variant.corrector
            and variant.language != language
        )
        return next(
            (name for name in (own * (not foreign_only), shipped) if name in self._loaded), ""
        )


def _named(model: str, language: str) -> str:
    return model.replace("{lang}", language)


def _primary(tag: str) -> str:
    """`es` of `es-MX`."""
    return tag.replace("_", "-").partition("-")[0].lower()
