import pytest
import torch
from torch.nn import functional

from shopglot.core.vocabulary import PADDING
from shopglot.training.batches import Batch
from shopglot.training.checkpoints import RunState
from shopglot.training.loss import batch_loss
from shopglot.training.recipe import Architecture
from shopglot.training.transformer import Transformer

TOKENS = 2000


@pytest.fixture
def model():
    torch.manual_seed(0)
    shape = Architecture(width=16, feed_forward=16, heads=2, encoder_layers=1, dropout=0)
    return Transformer(shape, TOKENS, 10)


@pytest.fixture
def batch(model):
    source, target = torch.randint(4, TOKENS, (2, 80, 7))
    target[::3, 4:] = PADDING
    return Batch(source, target)


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_the_loss_and_its_gradient_are_those_of_plain_cross_entropy(model, batch, smoothing):
    logits = model(batch.source, batch.target[:, :-1]).flatten(0, 1)
    plain = functional.cross_entropy(
        logits, batch.target[:, 1:].flatten(), ignore_index=PADDING, label_smoothing=smoothing
    )
    ours = batch_loss(model, batch, smoothing)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(x, model.parameters()) for x in (ours, plain)))


def test_a_sampled_softmax_estimates_the_whole_one(model, batch):
    whole = batch_loss(model, batch).item()
    estimates = [batch_loss(model, batch, sampled=100).item() for _ in range(10)]
    assert len(set(estimates)) == 10
    assert sum(estimates) / 10 == pytest.approx(whole, abs=0.05)
    assert batch_loss(model, batch, sampled=TOKENS - 1).item() == pytest.approx(whole, abs=1e-4)


def test_it_learns_in_bfloat16_too(model, batch):
    with torch.autocast("cpu", torch.bfloat16):
        halved = batch_loss(model, batch, sampled=1000)
    halved.backward()
    assert halved.item() == pytest.approx(batch_loss(model, batch).item(), abs=0.1)
    assert model.embedding.weight.grad.abs().sum() > 0


def test_a_plateau_counts_again_for_each_stretch_without_a_better_loss():
    state = RunState("", b"", {}, losses=[3, 4, 4, 4, 4, 2, 3, 1, 1, 1])
    assert [state.plateaus(length) for length in (1, 2, 4, 5)] == [7, 3, 1, 0]
