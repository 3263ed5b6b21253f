"""fairseq's `--user-dir` for `--optimizer muon`: Muon on weight matrices, AdamW on the rest.

fairseq's Python imports this. It has no shopglot, so our modules are read by their paths.
"""

import runpy
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from fairseq.optim import LegacyFairseqOptimizer, register_optimizer

_TRAINING = Path(__file__).parents[2]
Muon = runpy.run_path(str(_TRAINING / "muon.py"))["Muon"]
runpy.run_path(str(_TRAINING / "allocator.py"))["keep_freed_memory"]()


@register_optimizer("muon")
class MuonWithAdam(LegacyFairseqOptimizer):  # type: ignore[misc]
    def __init__(self, args: Namespace, params: Iterable[torch.Tensor]) -> None:
        super().__init__(args)
        # fairseq passes no names, so embeddings are told from layers by their number of rows.
        rows = {args.encoder_embed_dim, args.encoder_ffn_embed_dim, args.decoder_ffn_embed_dim}
        matrices: list[torch.Tensor] = []
        others: list[torch.Tensor] = []
        for tensor in params:
            (matrices if tensor.ndim == 2 and len(tensor) in rows else others).append(tensor)
        self._muon = Muon(matrices, args.weight_decay, torch.float32)
        self._optimizer = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True)

    @staticmethod
    def add_args(parser: ArgumentParser) -> None:
        parser.add_argument("--weight-decay", type=float, default=0.0)

    @property
    def param_groups(self) -> list[dict[str, Any]]:
        return [*self._optimizer.param_groups, *self._muon.param_groups]

    def step(self, closure: None = None, scale: float = 1.0, groups: None = None) -> None:
        super().step(closure, scale, groups)
        self._muon.step()

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._optimizer.state_dict(), "muon": self._muon.state_dict()}

    def load_state_dict(self, state: dict[str, Any], overrides: object = None) -> None:
        self._optimizer.load_state_dict(state["adam"])
        self._muon.load_state_dict(state["muon"])
