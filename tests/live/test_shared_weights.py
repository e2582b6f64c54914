"""A fold copies the weights, so it must refuse where the running network can write them under another name."""

import collections
import types

import graft
import mindspore
import pytest
import torch
from networks import assert_agree, folded, randomised
from torch import nn

X = torch.randn(2, 4, 5, 5)

NETWORK = """
class Case(nn.Module):
    def __init__(self):
        global OTHER
        super().__init__()
        self.conv, self.bn = conv, bn = nn.Conv2d(4, 4, 1), nn.BatchNorm2d(4)
        self.apart = nn.Sequential(nn.Conv2d(4, 4, 1), nn.BatchNorm2d(4))
        randomised(self)
        mean = bn.running_mean
        {alias}

    def forward(self, x):
        {write}
        return self.apart(self.bn(self.conv(x)))

    def bump(self, other=None):
        other.add_(1)


class Helper:
    def __init__(self, norm):
        self.norm = norm

    def bump(self):
        self.norm.running_mean.add_(1)


class Opaque(torch.Tensor):
    @classmethod
    def __torch_function__(cls, *_):
        raise NotImplementedError


def bump():
    [OTHER.add_(1) for _ in range(1)]
"""

# How the other name is made | what `forward` does first
WRITES = """
self.other = mean | self.other.add_(1)
self.register_buffer("other", mean) | self.other += 1
self.other = mean[2:] | self.other[0] += 1
self.other = conv.weight.data.transpose(0, 1)[3] | self.other.add_(1)
self.other = conv.bias | self.other.data = self.other + 1
self.other = mean.numpy()[::-1] | self.other[0] += 1
self.other = [{"mean": mean}] | self.other[0]["mean"].add_(1)
self.other = collections.deque([mean]) | self.other[0].add_(1)
self.other = types.SimpleNamespace(mean=mean) | self.other.mean.add_(1)
self.other = torch.ones(1); self.other.inner = mean | self.other.inner.add_(1)
self.other = mean.add_ | self.other(1)
self.other = lambda: mean.add_(1) | self.other()
self.other = lambda: bn.running_mean.add_(1) | self.other()
self.other = Helper(bn) | self.other.bump()
self.other = mean | [self][x.dim() - 4].other.add_(1)
OTHER = mean | OTHER.add_(1)
OTHER = mean | bump()
OTHER = bn | OTHER.running_mean.add_(1)
Case.bump.__defaults__ = (mean,) | self.bump()
Case.other = mean | self.__class__.other.add_(1)
self.other = nn.BatchNorm2d(4, momentum=0.5); self.other.running_mean = mean | self.other(x + 9)
self.other = nn.Conv2d(4, 4, 1); self.other.weight = conv.weight | self.other.weight.add_(1)
""".strip().splitlines()

HARMLESS = """
self.other = mean.clone() | self.other.add_(1)
self.other = mean | pass
self.other = torch.optim.SGD(self.parameters()) | pass
self.apart[0].weight = conv.weight | pass
flat = torch.ones(8); bn.running_mean, self.other = flat[:4], flat[4:] | self.other.add_(1)
self.other = torch.eye(2).to_sparse(), torch.empty(4, device="meta"), torch.empty(0) | id(self.other)
self.other = torch.nested.nested_tensor([mean]), nn.UninitializedBuffer() | id(self.other)
self.other = [torch.ones(1).as_subclass(Opaque), torch.eye(2).to_mkldnn()] | self.other.reverse()
OTHER = self | pass
""".strip().splitlines()


def make(case, path):
    alias, write = case.split(" | ")
    path.write_text(NETWORK.replace("{alias}", alias).replace("{write}", write))
    scope = {"collections": collections, "types": types, "torch": torch, "nn": nn, "randomised": randomised}
    exec(compile(path.read_text(), path, "exec"), scope)
    torch.manual_seed(0)
    return scope["Case"]()


@pytest.mark.parametrize("case", WRITES)
@torch.no_grad()
def test_weights_that_are_written_are_left(case, tmp_path):
    untouched = make(case, tmp_path / "untouched.py")
    new, report = graft.optimize(make(case, tmp_path / "case.py"), report=True)
    for _ in range(2):
        assert_agree(new(X), untouched(X))
    assert [each.layers for each in report.rewrites] == [("apart.0", "apart.1")]
    assert (("conv", "bn"), "other code can reach a layer's weights") in [each[1:3] for each in report.refusals]


@pytest.mark.parametrize("case", HARMLESS)
def test_weights_that_nothing_writes_are_folded(case, tmp_path):
    assert len(folded(make(case, tmp_path / "case.py"), X)[1].rewrites) == 2


class Drifting(mindspore.nn.Cell):
    def __init__(self, rank, alias):
        super().__init__()
        self.conv = getattr(mindspore.nn, f"Conv{rank}d")(4, 4, 1, weight_init="ones")
        self.bn = getattr(mindspore.nn, f"BatchNorm{rank}d")(4)
        self.other = alias(getattr(self.bn, "bn2d", self.bn).moving_mean)

    def construct(self, x):
        self.other[0] += 1
        return self.bn(self.conv(x))


@pytest.mark.parametrize("rank", [2, 3])
@pytest.mark.parametrize(
    ("alias", "folds"),
    [(lambda mean: mean, 0), (lambda mean: mean[2:], 0), (lambda mean: mean.asnumpy(), 0), (lambda mean: mean + 1, 1)],
)
def test_mindspore(rank, alias, folds):
    x = mindspore.ops.ones((2, 4, *[5] * rank))
    new, report = graft.optimize(Drifting(rank, alias), report=True)
    assert_agree(new(x), Drifting(rank, alias)(x))
    assert len(report.rewrites) == folds


@pytest.mark.parametrize("shape", [None, [None, 4], [2, 4]])
def test_mindspore_tensors_without_values(shape, capfd):
    network = Drifting(2, lambda _: mindspore.Tensor(shape=shape, dtype=mindspore.float32))
    assert len(graft.optimize(network, report=True)[1].rewrites) == 1
    assert "ERROR" not in capfd.readouterr().err
