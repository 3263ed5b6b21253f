"""The training loop, from a recipe to a model folder."""

import logging
import math
from collections.abc import Callable, Sequence
from pathlib import Path

import sentencepiece
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from ..core.chrf import corpus_chrf
from ..core.errors import InputError
from ..core.folders import check_replaceable, fingerprint
from ..core.imported import open_files
from ..core.models import Manifest, Tokenization, writing_model
from ..core.recurrent import need_packages
from ..core.vocabulary import PADDING, make_vocabulary
from .allocator import keep_freed_memory
from .batches import BATCHES_PER_POOL, Batch, Batching, Pools
from .checkpoints import RunState, discard_state, load_state, save_state
from .examples import Examples
from .export import export
from .loss import batch_loss
from .muon import Muon
from .networks import build_network
from .recipe import Recipe
from .transformer import Transformer
from .vocabulary import commonest_words, learn_vocabulary

log = logging.getLogger(__name__)
Progress = Callable[[int, int], None]  # examples seen, and planned

_VOCABULARY_SAMPLE = 200_000


def train(
    recipe: Recipe,
    data: Path,
    out: Path,
    device: str = "auto",
    workers: int = 0,
    progress: Progress = lambda seen, planned: None,
) -> Manifest:
    """Train, or go on with the killed run whose state lies beside `out`, and export."""
    check_replaceable(out, "model")
    if recipe.architecture.kind != "transformer":
        need_packages("onnx", "onnxruntime")  # now, and not when hours of training are done
    keep_freed_memory()
    trainer = Trainer(recipe, data, out.with_name(out.name + ".run"), _pick_device(device))
    trainer.fit(workers, progress)
    manifest = trainer.export(out)
    discard_state(trainer.work)
    return manifest


def _pick_device(device: str) -> torch.device:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda: PyTorch sees no GPU")
    use_cuda = device != "cpu" and torch.cuda.is_available()
    return torch.device("cuda" if use_cuda else "cpu")


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Trainer:
    def __init__(self, recipe: Recipe, data: Path, work: Path, device: torch.device) -> None:
        self.recipe, self.work, self.device = recipe, work, device
        # A recurrence adds up its rounding errors, and has few kernels for bfloat16.
        halved = _has_bfloat16(device) and recipe.architecture.kind == "transformer"
        self.dtype = torch.bfloat16 if halved else torch.float32
        self.examples = Examples(recipe, data)
        self.state = self._start()
        self.tokenization = Tokenization(**self.state.tokenization)
        pieces = sentencepiece.SentencePieceProcessor(model_proto=self.state.vocabulary)
        limit = self.tokenization.max_tokens
        vocabulary = make_vocabulary(pieces, self.state.words)
        self.batching = Batching(pieces, vocabulary, limit, recipe.tokenizer.unknowns)
        held_out = self.examples.validation
        self.validation = self.batching(held_out, count=1 + len(held_out) // 256)
        if not self.validation:
            raise InputError(f"no pair of {recipe.validation} fits the model's length and letters")

        torch.manual_seed(recipe.schedule.seed)
        self.model = build_network(recipe.architecture, vocabulary, limit).to(device)
        self.optimizers = self._make_optimizers()
        if self.state.weights:
            self.model.load_state_dict(self.state.weights)
            for optimizer, saved in zip(self.optimizers, self.state.optimizers, strict=True):
                optimizer.load_state_dict(saved)
        size = sum(weight.numel() for weight in self.model.parameters())
        log.info("%.1fM parameters, %d tokens, on %s", size / 1e6, len(vocabulary.targets), device)

    def fit(self, workers: int, progress: Progress) -> None:
        schedule, state = self.recipe.schedule, self.state
        pool_size = schedule.batch_size * BATCHES_PER_POOL
        total = math.ceil(schedule.examples / pool_size)
        stops = {
            math.ceil(total * n / schedule.checkpoints) for n in range(1, schedule.checkpoints + 1)
        }
        first = int(total * self.recipe.pretraining.share) if self.recipe.pretraining else 0
        pools = Pools(self.examples, self.batching, schedule.batch_size, first)
        loader = DataLoader(
            pools,
            batch_size=None,
            sampler=range(state.pools_done, total),
            num_workers=workers,
            pin_memory=self.device.type == "cuda",
        )
        for pool in loader:
            fine_tuned = sum(first < stop <= state.pools_done for stop in stops)
            if min(state.checkpoints_since_best(), fine_tuned) >= schedule.patience:
                log.info("stopping early: no better in %d checkpoints", schedule.patience)
                break
            torch.manual_seed(schedule.seed + state.pools_done)  # dropout, the same after a resume
            self._learn(pool, (state.pools_done + 0.5) / total)
            state.pools_done += 1
            if state.pools_done in stops:
                self._checkpoint(state.pools_done * pool_size)
            progress(state.pools_done * pool_size, total * pool_size)

    def export(self, out: Path) -> Manifest:
        losses = []
        for weights in (candidates := self.state.candidates()):
            self.model.load_state_dict(weights)
            losses.append(self._validation_loss())
        self.model.load_state_dict(candidates[losses.index(min(losses))])
        examples = self.state.pools_done * self.recipe.schedule.batch_size * BATCHES_PER_POOL
        manifest = Manifest(
            kind="neural",
            source_language=self.recipe.source_language,
            target_language=self.recipe.target_language,
            licence=self.recipe.licence,
            training_data=self.recipe.credits,
            architecture=self.recipe.architecture.kind,
            tokenization=self.tokenization,
            scores={"examples": examples, "validation_loss": round(min(losses), 4)},
        )
        with writing_model(out, manifest) as draft:
            if isinstance(self.model, Transformer):
                export(self.model, self.state.vocabulary, draft)
            else:
                from .recurrent.export import export_recurrent

                export_recurrent(self.model, self.state.vocabulary, self.state.words, draft)
            manifest.scores["validation_chrf"] = self._validation_chrf(draft, manifest)
        return manifest

    def _validation_chrf(self, folder: Path, manifest: Manifest) -> float:
        """Of the exported model, as it is served."""
        model = open_files(folder, manifest)
        sources, targets = zip(*self.examples.validation, strict=True)
        if self.tokenization.verbatim:
            best = [output.replaced for output in model.translate_verbatim(sources, beam=4)]
        else:
            best = [found[0].text if found else "" for found in model.translate(sources, beam=4)]
        return round(100 * corpus_chrf(best, targets), 1)

    def _start(self) -> RunState:
        sample = self.examples.sample(min(_VOCABULARY_SAMPLE, self.recipe.schedule.examples))
        run = fingerprint(self.recipe.model_dump_json(exclude_defaults=True), sample)
        if state := load_state(self.work, run):
            log.info("resuming from checkpoint %d", len(state.losses))
            return state
        settings, by_word = self.recipe.tokenizer, self.recipe.architecture.kind == "charcnn"
        vocabulary, tokenization = learn_vocabulary(
            sample, settings, self.examples.keep_accents, by_word
        )
        words = commonest_words(sample, settings.words) if by_word else []
        return RunState(run, vocabulary, tokenization.model_dump(), words=words)

    def _make_optimizers(self) -> list[torch.optim.Optimizer]:
        """Muon on the layers' matrices learns several times faster than AdamW alone."""
        decay = self.recipe.schedule.weight_decay
        if self.recipe.schedule.optimizer == "adam":
            return [torch.optim.AdamW(self.model.parameters(), weight_decay=decay, fused=True)]
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        tables = {part.weight for part in self.model.modules() if isinstance(part, nn.Embedding)}
        for weight in self.model.parameters():
            in_layer = weight.ndim == 2 and weight not in tables
            (matrices if in_layer else others).append(weight)
        return [
            Muon(matrices, decay, self.dtype),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True),
        ]

    def _learn(self, pool: Sequence[Batch], done: float) -> None:
        schedule = self.recipe.schedule
        warming = done / schedule.warmup if schedule.warmup else 1
        falling = (1 - done) / (1 - schedule.warmup)
        if plateau := schedule.plateau:
            falling = plateau.factor ** self.state.plateaus(plateau.checkpoints)
        rate = schedule.learning_rate * min(warming, falling)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate
        self.model.train()
        for batch in pool:
            self._loss(batch, schedule.label_smoothing).backward()  # type: ignore[no-untyped-call]
            if schedule.clip:
                torch.nn.utils.clip_grad_norm_(self.model.parameters(), schedule.clip)
            for optimizer in self.optimizers:
                optimizer.step()
                optimizer.zero_grad()

    def _loss(self, batch: Batch, smoothing: float = 0, reduction: str = "mean") -> Tensor:
        moved = Batch(*(part.to(self.device, non_blocking=True) for part in batch))
        with torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16):
            sampled = self.recipe.schedule.sampled_tokens if self.model.training else 0
            return batch_loss(self.model, moved, smoothing, reduction, sampled)

    @torch.no_grad()
    def _validation_loss(self) -> float:
        self.model.eval()
        total = sum(float(self._loss(batch, reduction="sum")) for batch in self.validation)
        return total / sum(int((batch.target[:, 1:] != PADDING).sum()) for batch in self.validation)

    def _checkpoint(self, examples: int) -> None:
        loss = self._validation_loss()
        self.state.record(loss, self.model.state_dict(), self.recipe.schedule.average)
        self.state.optimizers = [optimizer.state_dict() for optimizer in self.optimizers]
        save_state(self.work, self.state)
        log.info("%d examples: validation loss %.4f", examples, loss)
