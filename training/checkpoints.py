"""A run's work folder: what a killed run needs to go on, and its best weights so far."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..core.errors import InputError

_STATE = "state.pt"
_FORMAT_VERSION = 1


@dataclass
class RunState:
    run: str  # fingerprint of the recipe and the data
    vocabulary: bytes
    tokenization: dict[str, Any]
    pools_done: int = 0
    losses: list[float] = field(default_factory=list)  # on the validation set, by checkpoint
    best: dict[int, dict[str, Tensor]] = field(default_factory=dict)  # weights, by checkpoint
    weights: dict[str, Tensor] = field(default_factory=dict)
    optimizers: list[dict[str, Any]] = field(default_factory=list)
    words: list[str] = field(default_factory=list)  # a charcnn's target vocabulary

    def record(self, loss: float, weights: dict[str, Tensor], keep: int) -> None:
        self.weights = {name: value.detach().cpu().clone() for name, value in weights.items()}
        self.best[len(self.losses)] = self.weights
        self.losses.append(loss)
        ranked = sorted(self.best, key=self.losses.__getitem__)
        self.best = {number: self.best[number] for number in ranked[:keep]}

    def checkpoints_since_best(self) -> int:
        return len(self.losses) - 1 - min(self.best, key=self.losses.__getitem__, default=-1)

    def plateaus(self, length: int) -> int:
        """How often `length` checkpoints in a row brought no better loss."""
        best, waited, count = math.inf, 0, 0
        for loss in self.losses:
            best, waited = min(best, loss), 0 if loss < best else waited + 1
            count += waited > 0 and waited % length == 0
        return count

    def candidates(self) -> list[dict[str, Tensor]]:
        """The average of the best checkpoints, and the best one alone."""
        best = list(self.best.values())
        return [{n: torch.stack([w[n] for w in best]).mean(0) for n in best[0]}, best[0]]


def save_state(folder: Path, state: RunState) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{_STATE}.part"
    torch.save({"format_version": _FORMAT_VERSION, **vars(state)}, draft)
    draft.replace(folder / _STATE)


def load_state(folder: Path, run: str) -> RunState | None:
    if not (folder / _STATE).exists():
        return None
    try:
        fields = torch.load(folder / _STATE, map_location="cpu", weights_only=True)
    except Exception as error:  # torch raises many kinds for a damaged file
        raise InputError(f"{folder / _STATE} is damaged: delete it to start again") from error
    if fields.pop("format_version") != _FORMAT_VERSION or fields["run"] != run:
        raise InputError(
            f"{folder} holds a run with another recipe or other data: delete it to start again"
        )
    return RunState(**fields)


def discard_state(folder: Path) -> None:
    (folder / _STATE).unlink()
    if not any(folder.iterdir()):
        folder.rmdir()
