"""The Python package lowers live functions and networks."""

import functools
import importlib.util

import pytest
import torch
from graft import anf

SCALE = 3


def load(path, text, encoding="utf-8"):
    path.write_text(text, encoding)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_a_function_keeps_its_defaults_globals_and_cells(monkeypatch):
    calls = 0

    def total(values, /, start=1, *more, by=2, **named):
        nonlocal calls
        calls += 1
        for value in (*values, *more, *named.values()):
            start += value * by * SCALE
        return start

    lowered = anf.lower(total)
    assert lowered([1, 2], 0, 3, self=4) == total([1, 2], 0, 3, self=4) == 60
    monkeypatch.setitem(globals(), "SCALE", 5)
    assert (lowered([1]), calls) == (11, 3)
    assert "jump @loop" in str(lowered)
    assert lowered.dot().startswith("digraph")
    [product, _] = (node for node in lowered.nodes() if node.details == "*" and node.kind == "binary")
    assert (product.line, product.column) == (total.__code__.co_firstlineno + 4, 22)


def test_decorators_methods_and_lambdas():
    def doubled(function):
        return functools.wraps(function)(lambda *arguments: 2 * function(*arguments))

    class Base:
        def go(self):
            return 1

    class Child(Base):
        __step = 10

        @doubled
        def go(self):
            return super().go() + self.__step

    lowered = anf.lower(Child().go)
    assert lowered() == 22
    assert [node.details for node in lowered.nodes() if node.kind == "resolve"] == ["super", "self._Child__step"]
    assert anf.lower(lambda n: n and 6 // n)(2) == 3


def test_what_cannot_be_lowered_says_why(tmp_path):
    def counting():
        yield 1

    with pytest.raises(anf.LoweringError, match=r"test_live.py:\d+: '.*counting' is not lowered: it has 'yield' at"):
        anf.lower(counting)
    with pytest.raises(anf.LoweringError, match="cannot be found"):
        anf.lower(eval("lambda: 1"))
    with pytest.raises(TypeError, match="builtin_function_or_method"):
        anf.lower(len)
    edited = load(tmp_path / "edited.py", "def f(x):\n    return x + 1\n")
    (tmp_path / "edited.py").write_text("def f(x):\n    return x - 1\n")
    with pytest.raises(anf.LoweringError, match="has changed"):
        anf.lower(edited.f)


def test_a_declared_encoding(tmp_path):
    module = load(tmp_path / "old.py", "# coding: latin-1\ndef f():\n    return 'caf\xe9'\n", "latin-1")
    assert anf.lower(module.f)() == "caf\xe9"


def test_flags_and_a_cast_for_mixed_precision():
    network = torch.nn.Sequential(torch.nn.ReLU(), torch.nn.Linear(2, 2).double())
    lowered = anf.lower(
        network, flags={"fp64": True}, wrap=lambda scope, _: torch.Tensor.double if scope == "1" else None
    )
    x = torch.tensor([-1.0, 2.0])
    assert torch.equal(lowered(x), network(x.double()))
    assert "fp64=True" in str(lowered.functions["1.forward"])
    with pytest.raises(RuntimeError):
        network(x)


def test_a_resnet_runs_from_its_graphs():
    from torchvision.models import resnet18

    network = resnet18().eval()
    lowered = anf.lower(network)
    assert lowered.refusals == {}
    assert {"forward", "_forward_impl", "layer1.forward", "layer1.0.conv1._conv_forward"} <= set(lowered.functions)
    assert {node.scope for node in lowered.functions["layer2.0.forward"].nodes()} == {"layer2.0"}
    assert lowered.network.fc.weight is network.fc.weight
    assert "forward" not in vars(network)
    x = torch.randn(1, 3, 32, 32)
    assert torch.equal(lowered(x), network(x))
    with pytest.raises(RuntimeError) as raised:
        lowered(x[:, :2])
    assert "<lowered ResNet._forward_impl>" in [str(entry.path) for entry in raised.traceback]


def test_a_tiny_bert_runs_from_its_graphs():
    from transformers import BertConfig, BertModel

    config = BertConfig(vocab_size=50, hidden_size=16, num_hidden_layers=2, num_attention_heads=2, intermediate_size=32)
    network = BertModel(config).eval()
    lowered = anf.lower(network)
    assert lowered.refusals == {}
    assert {"forward", "embeddings.forward", "encoder.layer.1.attention.self.forward"} <= set(lowered.functions)
    inputs = {"input_ids": torch.randint(50, (2, 5)), "attention_mask": torch.tensor([[1] * 5, [1, 1, 1, 0, 0]])}
    before, after = (each(**inputs, output_hidden_states=True) for each in (network, lowered))
    assert torch.equal(before.pooler_output, after.pooler_output)
    assert all(torch.equal(*pair) for pair in zip(before.hidden_states, after.hidden_states, strict=True))


def test_a_mindspore_resnet_runs_from_its_graphs():
    import mindspore
    from mindcv.models import resnet18

    network = resnet18()
    network.set_train(False)
    lowered = anf.lower(network)
    assert lowered.refusals == {}
    assert {"construct", "forward_features", "layer1.0.construct"} <= set(lowered.functions)
    x = mindspore.Tensor(torch.randn(1, 3, 32, 32).numpy())
    assert (lowered(x).asnumpy() == network(x).asnumpy()).all()
