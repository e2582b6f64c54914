import contextlib
import copy
import enum
import inspect
import pickle

import graft
import mindspore
import numpy
import pytest
import torch
from networks import assert_agree, folded, randomised
from torch import nn
from torch.utils.checkpoint import checkpoint

X = torch.randn(2, 4, 5, 5)


def conv():
    return nn.Conv2d(4, 4, 1)


def norm():
    return nn.BatchNorm2d(4)


def both(first, second, x):
    return second(first(x))


def twice(rest, x):
    for _ in rest:
        pass
    for _, layer in rest:
        x = layer(x)
    return x


def adding_conv(method):
    return lambda layer, x: method(layer, x) + layer.conv(x)


class Parts(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.bn = conv(), norm()
        self.convs, self.bns = nn.ModuleList([conv(), conv()]), nn.ModuleList([norm(), norm()])
        self.conv0, self.bn0 = conv(), norm()
        self.head, self.tail = nn.Sequential(nn.ReLU(), conv()), nn.Sequential(norm(), nn.ReLU())
        self.plain = [conv(), norm()]
        self.held = nn.ModuleList(self.plain)
        self.gains = nn.ParameterDict({"one": torch.ones(1)})
        self.on, self.off, self.calls = True, False, 0

    def forward(self, x):
        return self.bn(self.conv(x))


CASES = """
1 | return self.bn(input=self.conv(x))
1 | return self.bn(self.conv(self.bn(self.conv(x))))
1 | return super().forward(x)
1 | return both(self.conv, self.bn, x)
1 | return self.tail(self.head(x))
1 | y = self.conv(x); x.add_(0); return self.bn(y)
1 | return self.bn(self.conv(x.to(self.conv.weight.dtype).to(next(self.parameters()).device)))
1 | return checkpoint(lambda y: self.bn(self.conv(y)), x, use_reentrant=False)
2 | return sum([b(c(x)) for c, b in zip(self.convs, self.bns)])
2 | for i in range(len(self.convs)):/  x = self.bns[i](self.convs[i](x))/return x
1 | for i in range(1):/  x = getattr(self, f"bn{i}")(getattr(self, "conv%d" % i)(x))/return x
1 | for each in self.plain:/  x = each(x)/return x
1 | if x.sum() > 0:/  x = self.bn(self.conv(x))/return x
1 | while x.shape[2] > 2:/  x = self.conv(x[:, :, 1:])/  x = self.bn(x)/return x
1 | with torch.no_grad():/  x = self.conv(x)/  return self.bn(x)
1 | x = self.conv(x)/with torch.no_grad():/  x = self.bn(x)/return x
1 | with contextlib.suppress(KeyError):/  x = self.bn(self.conv(x))/return x
2 | for i, c in reversed(list(enumerate(self.convs))):/  x = self.bns[i](c(x))/return x
1 | if self.on:/  x = self.bn(self.conv(x))/return x
1 self.on | x = self.conv(x)/if self.on:/  x = self.bn(x)/if self.off:/  x = -x/return x
1 self.on | x = self.conv(x)/return self.bn(x) if self.on else x
1 self.off | y = self.conv(x)/if self.off:/  return y/return self.bn(y)
0 | return self.bn(self.conv(x)) + self.conv(x)
0 | return self.bn(self.conv(x)) + self.bn(x)
0 | return self.bn(self.conv(x)) + self.bn0(self.conv(x))
0 | return self.bn(self.conv(x)) + self.conv.forward(x)
0 | y = self.conv(x); return self.bn(y) + y
0 | y = self.conv(x); y += 1; return self.bn(y)
0 | y = self.conv(x); z = [y]; return self.bn(y) + z[0]
0 | y = self.conv(x); f = lambda: y; return self.bn(y) + f()
0 | y = self.conv(x); return self.bn(y) + locals()["y"]
0 | return self.bn(self.conv(x)) + self.conv.weight.sum()
0 | return self.bn(self.conv(x)) + self.bn.eps
0 | return self.bn(self.conv(x)) + sum(p.sum() for p in self.parameters())
0 | return self.bn(self.conv(x)) + (self.conv if x.sum() < 1e9 else self.conv0)(x)
0 | return self.bns[0](self.convs[0](x)) + self.convs[x.dim() - 4](x)
0 | return self.bn(self.conv(x)) + checkpoint(self.conv, x, use_reentrant=False)
0 | x = self.conv(x)/if x.sum() < 1e9:/  x = self.bn(x)/return x
0 | y = self.conv(x)/for _ in range(x.dim()):/  x = self.bn(y).mul_(2)/return x
0 | y = self.conv(x)/try:/  z = y/  x.view(7)/  z = self.bn(y)/except RuntimeError:/  pass/return z
0 | for each in self.held:/  x = each(x)/  if x.sum() < 1e9:/    break/return x
0 | for each in self.held:/  x = each(x)/  if isinstance(each, nn.BatchNorm2d):/    x = -x/return x
0 | y = self.bn(self.conv(x))/for gain in self.gains.values():/  y = y + gain * self.conv(x)/return y
0 | order = list(range(2))/order.reverse()/return self.bns[0](self.convs[0](x)) + self.convs[order[1]](x)
0 | y = self.conv(x)/with contextlib.suppress(RuntimeError):/  return self.bn(y).view(7)/return y
0 | y = self.conv(x)/with contextlib.suppress(RuntimeError):/  x.view(7)/  y = self.bn(y)/return y
0 | y = self.conv(x); z = self.bn(y)/with torch.no_grad(), contextlib.suppress(KeyError):/  raise KeyError/return y + z
0 | for _ in (0,):/  y = self.conv(x)/  for _ in x.shape:/    pass/  else:/    break/  y = self.bn(y)/return y
0 | for _ in (0,):/  y = self.conv(x)/  while not x.dim():/    pass/  else:/    continue/  y = self.bn(y)/return y
0 | y = self.conv(x); rest = zip((self.bn,))/for _ in rest:/  pass/for (b,) in rest:/  y = b(y)/return y
0 | y = self.conv(x); kept = (reversed((0,)),)/for _ in kept[0]:/  pass/for _ in kept[0]:/  y = self.bn(y)/return y
0 | return twice(enumerate((self.bn,)), self.conv(x))
0 | order = list(range(2))/for i in order:/  order[1] = 0/  x = self.bns[i](x) if i else self.convs[1](x)/return x
0 | self.off = not self.off/self.off = True/y = self.conv(x)/return y if self.off else self.bn(y)
""".strip().splitlines()


def check_case(expected, members, path):
    """`expected` gives the number of folds, and the tests that must be fixed. A slash ends a line of `members`."""
    count, *fixed = expected.split()
    path.write_text("class Case(Parts):\n " + members.replace("/", "\n "))
    scope = {each.__name__: each for each in (Parts, both, twice, adding_conv, checkpoint, contextlib, torch)} | {
        "nn": nn
    }
    exec(compile(path.read_text(), path, "exec"), scope)
    _, report = folded(randomised(scope["Case"]()), X)
    assert (len(report.rewrites), [each.test for each in report.fixed]) == (int(count), fixed)


@pytest.mark.parametrize("case", CASES)
def test_code(case, tmp_path):
    expected, body = case.split(" | ")
    check_case(expected, "def forward(self, x):/ " + body.replace("/", "/ "), tmp_path / "case.py")


# Folds | the end of `__init__`, and further members | what `forward` adds to `self.bn(self.conv(x))`
CLASSES = """
0 | pass/def __getitem__(self, i): return self.conv | self[0](x)
0 | pass/def __iter__(self): yield self.conv | sum(each(x) for each in self)
0 | pass/def __matmul__(self, x): return self.conv(x) | self @ x
1 | pass/def __matmul__(self, x): return self.conv0(x) | self @ x
1 | pass/def __getitem__(self, i): return self.conv | x
0 | pass/def __call__(self, x): return super().__call__(x) + self.conv(x) | x
1 | pass/def __call__(self, x): return super().__call__(x) + len(self.__class__.__name__) | x
0 | self.register_forward_pre_hook(lambda layer, given: layer.conv(*given)) | x
0 | self.register_forward_hook(Case.more)/def more(self, given, y): return y + self.conv(*given) | x
1 | self.register_forward_hook(Case.more)/def more(self, given, y): return y + self.conv0(*given) | x
0 | pass/@adding_conv/def more(self, x): return x | self.more(x)
0 | pass/@torch.no_grad()/@adding_conv/def more(self, x): return x | self.more(x)
1 | pass/@torch.no_grad()/def more(self, x): return x | self.more(x)
0 | self.__alias = self.conv | self.__alias(x)
1 | self.__alias = self.conv0 | self.__alias(x)
0 | self.table = {1: self.conv0, "": self.conv} | self.table[""](x)
0 | self.state = [False, self.conv0] | (self.state.__setitem__(0, True) or self.state[0] and self.conv(x))
0 | self.conv._conv_forward = lambda x, weight, bias: x | x
""".strip().splitlines()


@pytest.mark.parametrize("case", CLASSES)
def test_classes(case, tmp_path):
    expected, members, addend = case.split(" | ")
    forward = f"def forward(self, x): return self.bn(self.conv(x)) + ({addend})"
    check_case(expected, f"def __init__(self):/ super().__init__()/ {members}/{forward}", tmp_path / "case.py")


class Twice(Parts):
    def __init__(self):
        super().__init__()
        self.twice = nn.ModuleDict({"a": (relu := nn.ReLU()), "b": relu, "conv": self.conv})

    def forward(self, x):
        return super().forward(x) + list(self.twice.children())[1](x)


def test_children_gives_a_layer_once():
    assert not folded(randomised(Twice()), X)[1].rewrites


class Again(nn.Sequential):
    def again(self, x):
        return super().__call__(x)


class CallsAgain(Parts):
    def __init__(self):
        super().__init__()
        self.last = Again(norm())

    def forward(self, x):
        return self.last(self.conv(x)) + self.last.again(x)


def test_a_layer_that_calls_itself_through_super_is_called_apart():
    assert not folded(randomised(CallsAgain()), X)[1].rewrites


class Optional(Parts):
    def forward(self, x):
        x = self.conv(x)
        if self.on:
            x = self.bn(x)
        return x


def test_a_fixed_branch_stays_fixed_and_is_reported():
    old = randomised(nn.Sequential(Optional(), Optional()))
    old[1].on = False
    new, report = folded(old, X)
    line = inspect.getsourcelines(Optional.forward)[1] + 2
    assert report.fixed == [("0", "self.on", True, __file__, line)] and type(new[1]) is Optional
    assert "torch.conv_bn: fused 0.conv and 0.bn" in str(report) and "fixed `self.on` as True in 0" in str(report)
    new[0].on = False
    assert_agree(new(X).detach(), old(X).detach())


class Activated(nn.BatchNorm2d):
    def forward(self, x):
        return super().forward(x).relu()


class Raw(Parts):
    def features(self, x):
        return self.conv(x)


def test_another_method_keeps_the_unfolded_layers():
    old = randomised(Raw())
    new, report = folded(old, X)
    assert len(report.rewrites) == 1 and not report.fixed
    for each in (new, graft.optimize(new), pickle.loads(pickle.dumps(new))):
        assert_agree(each.features(X).detach(), old.features(X).detach())


def hooked(index):
    network = nn.Sequential(nn.Sequential(conv()), norm())
    [network[0][0], network[1], network[0]][index].register_forward_hook(lambda _, __, y: y.relu())
    return network


@pytest.mark.parametrize(
    "network",
    [
        nn.Sequential(conv(), Activated(4)),
        nn.Sequential(conv(), nn.BatchNorm2d(4, track_running_stats=False)),
        nn.Sequential(nn.ConvTranspose2d(4, 4, 1), norm()),
        nn.Sequential(nn.utils.parametrizations.weight_norm(conv()), norm()),
        *map(hooked, range(3)),
    ],
)
def test_layers_that_are_left(network):
    assert not folded(randomised(network), X)[1].rewrites


def test_training_mode_is_refused_with_a_reason():
    _, report = graft.optimize(Parts(), report=True)
    assert not report.rewrites and report.refusals[0][1:3] == (("conv", "bn"), "the BatchNorm is in training mode")


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_ranks(rank):
    layers = (
        getattr(nn, f"Conv{rank}d")(4, 6, 3, groups=2, bias=False),
        getattr(nn, f"BatchNorm{rank}d")(6, affine=rank > 1),
    )
    assert len(folded(randomised(nn.Sequential(*layers)), torch.randn(2, 4, *[5] * rank))[1].rewrites) == 1


def test_a_folded_network_fails_clearly_with_nothing_changed():
    def make():
        return randomised(nn.Sequential(nn.Linear(5, 5), nn.Sequential(conv(), norm())))

    old = make()
    new, _ = folded(old, X)
    for each in (new, copy.deepcopy(new), pickle.loads(pickle.dumps(new)), graft.optimize(new)):
        with pytest.raises(RuntimeError, match="cannot be trained"):
            each.train()
        with pytest.raises(RuntimeError, match=r"has '1\.1\.running_mean', but that BatchNorm was folded"):
            each.load_state_dict(make().state_dict(), strict=False)
        each.eval().load_state_dict(new.state_dict())
        assert not any(layer.training for layer in each.modules())
        assert_agree(each(X).detach(), old(X).detach())
    for compiled in (torch.export.export(new, (X,)).module(), torch.fx.symbolic_trace(new)):
        assert_agree(compiled(X).detach(), old(X).detach())
    old.train()


class Block(mindspore.nn.Cell):
    def __init__(self, rank=2):
        super().__init__()
        layers = [getattr(mindspore.nn, f"{name}{rank}d") for name in ("Conv", "BatchNorm")]
        self.first = mindspore.nn.Dense(5, 5)
        self.conv, self.bn = layers[0](4, 4, 3), layers[1](4)
        self.rest = mindspore.nn.SequentialCell(layers[0](4, 4, 1, has_bias=True), layers[1](4))

    def construct(self, x):
        x = self.conv(self.first(x))
        if self.bn is not None:
            x = self.bn(x)
        return self.rest(x)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_mindspore(rank):
    x = mindspore.Tensor(torch.randn(2, 4, *[5] * rank).numpy())
    old = randomised(Block(rank))
    new, report = folded(old, x)
    assert report.count("mindspore.conv_bn") == 2
    unfused = {each.name: each for each in randomised(Block(rank)).get_parameters()}
    with pytest.raises(RuntimeError, match="that BatchNorm was folded"):
        mindspore.load_param_into_net(new, unfused)
    with pytest.raises(RuntimeError, match="that BatchNorm was folded"):
        new.load_state_dict(unfused, strict=False)
    with pytest.raises(RuntimeError, match="cannot be trained"):
        new.set_train()
    assert mindspore.load_param_into_net(new, {each.name: each.clone() for each in new.get_parameters()}) == ([], [])
    assert numpy.array_equal(new.first.weight.asnumpy(), old.first.weight.asnumpy()) and not new.training
    expected = old(x)
    mindspore.set_context(mode=mindspore.GRAPH_MODE)
    try:
        assert_agree(new(x), expected)
    finally:
        mindspore.set_context(mode=mindspore.PYNATIVE_MODE)


@pytest.mark.parametrize("dtype", [mindspore.float16, mindspore.bfloat16])
def test_mindspore_keeps_a_narrow_dtype(dtype):
    old = mindspore.nn.SequentialCell(
        mindspore.nn.Conv2d(1, 1, 1, weight_init="ones", dtype=dtype), mindspore.nn.BatchNorm2d(1, eps=3.0)
    )
    weight = graft.optimize(old)[0].weight
    assert weight.dtype == dtype and mindspore.Tensor(weight).float().item() == 0.5


class Layout(str, enum.Enum):
    FIRST = "first"
    LAST = "last"


class Configurable(Parts):
    layout = Layout.FIRST

    def configure(self, on):
        self.on, self.bn = on, norm()

    def forward(self, x):
        x = self.conv(x)
        if self.layout != Layout.FIRST or not self.on:
            x = x.transpose(1, 3)
        return self.bn(x)


def test_enumerations_are_constants_and_setters_do_not_run():
    assert len(folded(randomised(Configurable()), X)[1].rewrites) == 1
