"""A live A/B run's settings, and the variant that each shopper gets."""

import hashlib
import math
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from ...core.errors import InputError
from ...core.settings import Settings, checked, read_toml
from ..routes import Routes
from ..variants import DEFAULT

Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Experiment(Settings):
    name: str = Field(pattern=r"^[\w.-]{1,64}$")  # another name deals the shoppers anew
    split: dict[str, Weight] = Field({DEFAULT: 1.0})  # by variant
    shadow: str = ""
    shadow_share: float = Field(1.0, gt=0, le=1)  # of the shoppers
    log: Path | None = None

    @classmethod
    def read(cls, path: Path) -> Self:
        found = checked(cls, read_toml(path), path)
        if not any(found.split.values()):
            raise InputError(f"{path}: split needs a variant with a weight above 0")
        return found.model_copy(update={"log": path.parent / found.log if found.log else None})

    @property
    def shares(self) -> dict[str, float]:
        total = sum(self.split.values())
        return {variant: weight / total for variant, weight in self.split.items() if weight}

    def check(self, routes: Routes) -> None:
        for variant in filter(None, (*self.split, self.shadow)):
            try:
                routes.find(variant, "")
            except InputError as error:
                raise InputError(f"the experiment {self.name} cannot run: {error}") from None

    def variant_for(self, key: str) -> str:
        """Weighted rendezvous hashing: raising a weight moves shoppers only to that variant."""
        return max(
            (weight / -math.log(self._draw(f"split {variant}", key)), variant)
            for variant, weight in self.split.items()
        )[1]

    def shadows(self, key: str) -> bool:
        return bool(self.shadow) and self._draw("shadow", key) <= self.shadow_share

    def pseudonym(self, key: str) -> str:
        """For the log. Whoever has the keys can compute it too, and join it to their sales."""
        return hashlib.sha256(f"{self.name}:{key}".encode(errors="replace")).hexdigest()[:16]

    def _draw(self, purpose: str, key: str) -> float:
        """Uniform between 0 and 1, and the same in every gateway."""
        digest = hashlib.sha256(f"{self.name}\0{purpose}\0{key}".encode(errors="replace")).digest()
        return (int.from_bytes(digest[:6]) + 0.5) / 2**48
