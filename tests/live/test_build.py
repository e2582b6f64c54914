"""What a new network keeps of the original. The edits here are made as text."""

import copy
import functools
import gc
import importlib
import inspect
import io
import linecache
import pickle
import subprocess
import sys

import mindspore
import numpy
import pytest
import torch
from graft._network import Network
from torch import nn

OFFSET = 1.0


def edit(method, old, new, prelude=""):
    assert old in method.text
    method.code = prelude + method.text.replace(old, new)


def doubled(function):
    def wrapper(*arguments):
        return 2 * function(*arguments)

    return wrapper


def counted(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        wrapper.calls += 1
        return function(*arguments, **keywords)

    wrapper.calls = 0
    return wrapper


def shift(x):
    return x + OFFSET


class Base(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(3, 3)
        self.__gain = 3.0

    def forward(self, x, extra=(0.5,)):
        # A comment.
        return shift(self.fc(x)) * self.__gain + extra[0]


class Child(Base):
    def forward(self, x):
        return super().forward(x) - 1


class Heir(Base):
    pass


class Decorated(Base):
    @doubled
    @counted
    @torch.no_grad()
    def forward(self, x):
        return self.fc(x) + 1


class Pair(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b, self.c = Base(), Base(), Base()
        self.order = [self.a, self.b, self.c]
        self.last = self.c.forward

    def forward(self, x):
        for each in self.order:
            x = each(x)
        return self.last(x)


X = torch.randn(2, 3)


def edited_pair():
    old = Pair()
    network = Network(old)
    for layer in (old.a, old.c):
        edit(network.instance(layer).method(), "self.fc(x)", "F.relu(self.fc(x))", "import torch.nn.functional as F\n")
    return old, network.build()


def test_instances_are_edited_apart_and_share_a_class():
    old, new = edited_pair()
    assert type(new) is Pair and type(new.b) is Base
    assert type(new.a) is type(new.c) is not Base and isinstance(new.a, Base)
    assert str(type(new.a)) == str(Base)
    assert "F" not in globals() and type(old.a) is Base

    def relu(layer, x):
        return (layer.fc(x).relu() + 1) * 3 + 0.5

    torch.testing.assert_close(new(X), relu(old.c, relu(old.c, old.b(relu(old.a, X)))))


def test_weights_are_shared_and_all_else_is_apart():
    old, new = edited_pair()
    assert list(new.state_dict()) == list(old.state_dict())
    assert all(a is b for a, b in zip(old.parameters(), new.parameters(), strict=True))
    new(X).sum().backward()
    assert old.a.fc.weight.grad is not None
    new.eval()
    new.b.register_forward_hook(lambda *_: 1 / 0)
    assert all(each.training for each in old.modules())
    old(X)


def test_hooks_are_kept_and_see_the_copy():
    old, seen = Pair().eval(), []
    old.a.register_forward_hook(lambda layer, *_: seen.append(layer))
    old.register_load_state_dict_pre_hook(lambda layer, *_: seen.append(layer))
    new = Network(old).build()
    new(X)
    new.load_state_dict(old.state_dict())
    assert seen == [new.a, new] and not new.training


def test_copies_pickles_and_exports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, new = edited_pair()
    twin = copy.deepcopy(new)
    assert twin.a.fc.weight is not new.a.fc.weight and twin.order[0] is twin.a
    torch.testing.assert_close(twin(X), new(X))
    for strict in (False, True):
        torch.testing.assert_close(torch.export.export(new.a, (X,), strict=strict).module()(X), new.a(X))
    source = inspect.getsource(new.a.forward)
    assert "F.relu(self.fc(x))" in source and "# A comment." in source
    assert not list(tmp_path.iterdir())


def test_an_edit_of_an_edit_unpickles_in_another_process():
    layer = nn.Linear(3, 3)
    for old, new in (("return F", "return 2 * F"), ("2 *", "5 + 2 *")):
        network = Network(layer)
        edit(network.root.method(), old, new)
        layer = network.build()
    buffer = io.BytesIO()
    torch.save((layer, X, 5 + 2 * nn.Linear.forward(layer, X)), buffer)
    script = """if True:
        import io, sys, torch
        layer, x, y = torch.load(io.BytesIO(sys.stdin.buffer.read()), weights_only=False)
        assert torch.allclose(layer(x), y) and "mindspore" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], input=buffer.getvalue(), check=True, timeout=120)


def test_a_method_that_only_super_reaches():
    old = Child()
    network = Network(old)
    edit(network.root.method(), "- 1", "- 2")
    edit(network.root.method(after=Child), "extra[0]", "extra[0] + 10")
    torch.testing.assert_close(network.build()(X), old(X) + 9)


def test_an_inherited_method_sees_its_globals_and_an_edited_helper(monkeypatch):
    old = Heir()
    network = Network(old)
    edit(network.root.function(network.root.method(), "shift"), "x + OFFSET", "x + OFFSET + 1")
    new = network.build()
    monkeypatch.setitem(globals(), "OFFSET", 7.0)
    torch.testing.assert_close(new(X), old(X) + 3)


def test_decorators_stay():
    old = Decorated()
    network = Network(old)
    edit(network.root.method(), "+ 1", "+ 2")
    result = network.build()(X)
    assert not result.requires_grad
    torch.testing.assert_close(result, old(X) + 2)


def test_a_closure_and_a_string_of_several_lines():
    gain = 2

    def forward(self, x):
        return x * gain + len("""
        a""")

    old = type("Made", (nn.Module,), {"forward": forward})()
    network = Network(old)
    edit(network.root.method(), "(self, x)", "(self, x, more=1)")
    new = network.build()
    gain = 4
    torch.testing.assert_close(new(X), old(X))
    assert inspect.signature(new.forward).parameters["more"].default == 1


def test_new_layers_take_their_owners_mode_and_old_ones_stay_untouched():
    old = nn.Sequential(nn.Linear(3, 3)).eval()
    network = Network(old)
    network.root.children = [("0", nn.Sequential(old[0])), ("drop", nn.Dropout())]
    new = network.build()
    torch.testing.assert_close(new(X), old(X))
    new.train()
    assert not old[0].training and len(old) == 1


def test_errors(tmp_path):
    with pytest.raises(TypeError, match="must be a mindspore"):
        Network(3)
    with pytest.raises(ValueError, match="a LazyLinear has no weights yet"):
        Network(nn.Sequential(nn.LazyLinear(2))).build()
    scope = {"nn": nn}
    exec("class Hidden(nn.Module):\n def forward(self, x): return x", scope)
    with pytest.raises(ValueError, match=r"cannot read the source of Hidden\.forward"):
        _ = Network(scope["Hidden"]()).root.method().text
    path = tmp_path / "stale.py"
    path.write_text("class Stale(nn.Module):\n def forward(self, x): return x + 1")
    exec(compile(path.read_text().replace("+ 1", "- 1"), path, "exec"), scope)
    with pytest.raises(ValueError, match="has changed since it was imported"):
        _ = Network(scope["Stale"]()).root.method().text
    patched = Base()
    patched.forward = lambda x: x
    network = Network(patched)
    edit(network.root.method(), "extra[0]", "1")
    with pytest.raises(ValueError, match="would have no effect"):
        network.build()


def test_an_edited_class_is_not_announced_and_leaves_nothing_behind():
    announced = []

    class Registered(nn.Module):
        def __init_subclass__(cls, key):
            announced.append(key)

    class Layer(Registered, key="layer"):
        def forward(self, x):
            return x + 1

    network = Network(Layer())
    edit(network.root.method(), "+ 1", "+ 2")
    new = network.build()
    file = new.forward.__code__.co_filename
    assert (new(0), announced, type(new).__bases__) == (2, ["layer"], (Layer,)) and file in linecache.cache
    del new, network
    gc.collect()
    assert file not in linecache.cache


def test_a_reloaded_module_is_read_anew(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "reloaded", None)
    for result in ("x + 1", "x + 100"):
        (tmp_path / "reloaded.py").write_text(
            f"import torch\nclass N(torch.nn.Module):\n def forward(_, x): return {result}"
        )
        del sys.modules["reloaded"]
        importlib.invalidate_caches()
        assert result in Network(importlib.import_module("reloaded").N()).root.method().text


class BaseCell(mindspore.nn.Cell):
    def __init__(self):
        super().__init__()
        self.body = mindspore.nn.SequentialCell(mindspore.nn.Dense(3, 3), mindspore.nn.Tanh())

    def construct(self, x):
        return shift(self.body(x))


class Cell(BaseCell):
    def construct(self, x):
        return super().construct(x) * 2


@pytest.mark.parametrize("mode", [mindspore.PYNATIVE_MODE, mindspore.GRAPH_MODE])
def test_mindspore(mode, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mindspore.set_context(mode=mode)
    try:
        old, extra, x = Cell(), mindspore.nn.Dense(3, 3), mindspore.Tensor(X.numpy())
        before = old(x)
        names = [each.name for each in old.get_parameters()]
        network = Network(old)
        network.root.fields["extra"] = extra
        edit(
            network.root.method(),
            "return super().construct(x) * 2",
            "return ops.abs(self.extra(super().construct(x) * 2))",
            "from mindspore import ops\n",
        )
        edit(network.root.method(after=Cell), "shift(self.body(x))", "shift(self.body(x)) + 1")
        new = network.build()
        assert type(new).__name__ == "CellOpt" and isinstance(new, Cell)
        expected = numpy.abs(extra(before + 2).asnumpy())
        for each in (new, copy.deepcopy(new)):
            numpy.testing.assert_allclose(each(x).asnumpy(), expected, atol=1e-5)
        assert [each.name for each in new.get_parameters()] == [*names, "extra.weight", "extra.bias"]
        gradients = mindspore.grad(new, None, new.trainable_params())(x)
        assert all(each.asnumpy().any() for each in gradients)
        new.set_train()
        assert not old.body[0].training and numpy.array_equal(old(x).asnumpy(), before.asnumpy())
    finally:
        mindspore.set_context(mode=mindspore.PYNATIVE_MODE)


def test_a_cell_pickles():
    old, x = mindspore.nn.Identity(), mindspore.Tensor(X.numpy())
    network = Network(old)
    edit(network.root.method(), "return input", "return input + 1")
    twin = pickle.loads(pickle.dumps(network.build()))
    numpy.testing.assert_allclose(twin(x).asnumpy(), old(x).asnumpy() + 1, atol=1e-6)
