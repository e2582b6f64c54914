"""Writing out every intermediate of a function must not change what it does."""

import ast
import importlib.util
import inspect
import random
import textwrap

import pytest
import torch
from behaviour import behaviour
from graft._core import editing
from graft.rewrite import Node, NodeType, SymbolTree
from random_programs import program


def spilled(text):
    function = editing.Function(text, False, lambda path: 0, editing.Namer())
    for node in function.nodes(True):
        if node.type != NodeType.Input.value and not node.is_else:
            function.erase(function.insert(node, True, "pass", ""))
    return function.code()


def flat_copy(name):
    spec = importlib.util.find_spec(name)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    owners = [module, *(each for each in vars(module).values() if inspect.isclass(each) and each.__module__ == name)]
    for owner in owners:
        for key, function in list(vars(owner).items()):
            if inspect.isfunction(function) and function.__globals__ is vars(module) and not function.__closure__:
                text = (f"class {owner.__name__}:\n" if owner is not module else "") + inspect.getsource(function)
                code = compile(spilled(text), name, "exec")
                while code.co_name != function.__code__.co_name:
                    code = [each for each in code.co_consts if inspect.iscode(each)][-1]
                getattr(owner, key).__code__ = code
    return module


def test_the_standard_library():
    import difflib

    words = textwrap.__doc__ * 5 + difflib.__doc__
    assert flat_copy("textwrap").fill(words, 17, max_lines=30) == textwrap.fill(words, 17, max_lines=30)
    lines = words.splitlines(), words.replace("e", "a", 9).splitlines()
    assert [*flat_copy("difflib").ndiff(*lines)] == [*difflib.ndiff(*lines)]
    parser = flat_copy("argparse").ArgumentParser()
    parser.add_argument("-n", type=int, nargs="+")
    assert parser.parse_args(["-n", "1", "2"]).n == [1, 2]
    assert "-n N [N ...]" in parser.format_help()


def test_random_programs_with_some_intermediates_written_out():
    def quietly(text):
        """A test such as `a or b` that is put in a variable has its truth taken once more."""
        return behaviour(text + "Loud = int\n")

    for seed in range(300):
        source, choices = program(seed), random.Random(seed)
        function = editing.Function(source, False, lambda path: 0, editing.Namer())
        nodes = [each for each in function.nodes(True) if each.type != NodeType.Input.value]
        for node in choices.sample(nodes, len(nodes) // 3):
            function.insert(node, choices.random() < 0.5, "pass", "")
        assert quietly(function.code()) == quietly(source), f"{source}\nbecame\n{function.code()}"


@pytest.mark.full
@pytest.mark.parametrize(
    "kind", ["bert", "gpt2", "llama", "roberta", "mistral", "qwen2", "gemma", "electra", "gpt_neox", "phi"]
)
def test_transformers(kind):
    from transformers import AutoConfig, AutoModel

    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "num_key_value_heads": 2}
    net = AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=50, intermediate_size=32, **sizes)).eval()
    tree = SymbolTree.create(net)
    nodes = [each for each in tree.all_nodes() if each.get_node_type() is not NodeType.Input and each.get_source_code()]
    for node in nodes:
        node.get_symbol_tree().insert(tree.after(node), Node.create_python("pass"))
    assert len({each.get_symbol_tree() for each in nodes}) > 4
    tokens = torch.arange(6)[None]
    new, old = (each(tokens, output_hidden_states=True).hidden_states for each in (tree.get_network(), net))
    assert len(new) == 3
    torch.testing.assert_close(new, old, rtol=0, atol=0)


@pytest.mark.full
@pytest.mark.parametrize(
    "name",
    [
        "resnet18",
        "mobilenet_v2_075",
        "squeezenet1_1",
        "shufflenet_v2_x0_5",
        "regnet_x_200mf",
        "mnasnet_050",
        "ghostnet_050",
        "mobilenet_v1_025",
        "mobilenet_v3_small_075",
        "res2net50",
    ],
)
def test_mindcv(name):
    import mindcv
    import mindspore as ms

    net = mindcv.create_model(name, num_classes=4).set_train(False)
    tree = SymbolTree.create(net)
    for node in tree.all_nodes():
        if node.get_node_type() is not NodeType.Input and node.get_source_code():
            node.get_symbol_tree().insert(tree.after(node), Node.create_python("pass"))
    new, x = tree.get_network(), ms.ops.randn(1, 3, 64, 64)
    assert type(new) is not type(net)
    assert (new(x) == net(x)).all()


@pytest.mark.parametrize("name", ["inspect", "tarfile", "zipfile", "pdb"])
def test_text_and_edges_of_real_functions(name):
    source = inspect.getsource(importlib.import_module(name))
    lines = source.splitlines(keepends=True)
    for top in ast.parse(source).body:
        for each in top.body if isinstance(top, ast.ClassDef) else [top]:
            if not isinstance(each, ast.FunctionDef):
                continue
            text = "class C:\n" * (each is not top) + "".join(lines[each.lineno - 1 : each.end_lineno])
            function = editing.Function(text, each is not top, lambda path: 0, editing.Namer())
            function.erase(function.insert(function.nodes(False)[-1], True, "pass", ""))
            assert ast.dump(ast.parse(function.code())) == ast.dump(ast.parse(text))
            for node in function.nodes(True):
                for edge in (edge for edges in function.providers(node) for edge in edges):
                    assert node.index in [user.node.index for users in function.users(edge.node) for user in users]
            flat = spilled(text)
            assert ast.parse(flat).body and flat.count("#") == text.count("#")
