"""Misuse is an error that changes nothing, and a user's text stays text."""

import gc
import inspect
import sys
import threading
import weakref

import graft
import pytest
import torch
from graft import anf
from graft.rewrite import Node, PatternEngine, PatternNode, Replacement, ScopedValue, SymbolTree
from torch import nn

X = torch.linspace(-2, 2, 8).reshape(2, 4)
ERRORS = (TypeError, ValueError, RuntimeError)
name, value = ScopedValue.create_naming_value, ScopedValue.create_variable_value


def scale(x):
    return x * 2


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.tanh, self.relu = nn.Tanh(), nn.ReLU()
        self.stack = nn.Sequential(nn.Sigmoid(), nn.Softsign())

    def forward(self, x, gain=1):
        y = self.relu(self.tanh(x))
        if gain > 1:  # noqa: SIM108
            y = torch.add(y, x)
        else:
            y = scale(y)
        return self.stack(y)


def call(layer=None, target="y", argument="y", **options):
    return Node.create_call_cell(nn.Identity() if layer is None else layer, [target], [name(argument)], **options)


def state(tree):
    new = tree.get_network()
    return tree.get_code(), tree.get_node_tabulate(True), tree.is_modified(), str(new), sorted(vars(new))


class Same(Replacement):
    def __init__(self, action=lambda matched: None):
        self.action = action

    def build(self, pattern, is_chain_pattern, matched):
        first, *_, last = matched.values()
        return self.action(matched) or [Node.create_call_cell(nn.ELU(), last.get_targets(), first.get_args())]


HELD = value(torch.ones(4))
MISUSES = """
tree.insert(tree.after("relu"), tree.get_node("tanh"))
tree.insert(tree.after(gone), call())
tree.insert(tree.after(other.get_node("relu")), call())
tree.insert(other.after("relu"), call())
tree.insert(position, call())
tree.insert(tree.after("relu"), gone)
tree.insert(tree.after("input_x"), Node.create_input("more"))
tree.insert(tree.after("relu"), Node.create_input("x"))
tree.insert(tree.after("relu"), Node.create_input("more", HELD))
tree.insert(tree.after("relu"), Node.create_call_cell(nn.ELU(), ["y"], [HELD], {"not a name": HELD}))
tree.insert(tree.after("tanh"), Node.create_python("y = ("))
tree.insert(tree.after("tanh"), Node.create_python("# nothing"))
tree.insert(tree.after("binop_mult"), call(argument="x"))
tree.insert(tree.after("Sigmoid"), Node.create_python("pass"))
tree.append_node(call(), tree.get_node("relu"))
tree.append_node(call(), tree.get_node("Sigmoid"))
tree.append_node(call(), gone)
tree.erase(gone)
tree.erase("nothing")
tree.erase(other.get_node("relu"))
tree.replace(gone, [call()])
tree.replace(other.get_node("relu"), [call()])
tree.replace(tree.get_node("tanh"), [])
tree.replace(tree.get_node("tanh"), [call()] * 2)
tree.replace(tree.get_node("tanh"), [call(), Node.create_python("(")])
tree.replace(tree.get_node("Sigmoid"), [call(), Node.create_python("pass")])
tree.replace(tree.get_node("else_node"), [call()])
tree.replace(tree.get_node("input_x"), [Node.create_input("z")])
tree.flatten_nodes(tree.get_node("relu"))
tree.flatten_nodes(other.get_node("if_node"))
tree.set_output(1, "y")
tree.add_custom_codes("def f(:")
gone.set_arg(0, "x")
gone.set_kwarg("k", HELD)
gone.set_target(0, "z")
gone.set_func_name("abs")
tree.get_node("add").set_arg_by_node(0, gone)
tree.get_node("add").set_arg_by_node(0, other.get_node("relu"))
tree.get_node("add").set_arg_by_node(0, tree.get_node("relu"), 1)
tree.get_node("add").set_arg(2, HELD)
tree.get_node("add").set_arg(-1, HELD)
tree.get_node("add").set_target(-1, "z")
tree.get_node("add").append_kwarg({"alpha": HELD, "out": "("})
tree.get_node("input_gain").set_arg(0, HELD)
tree.get_node("compare_gt").set_kwarg("k", HELD)
tree.get_node("compare_gt").set_func_name(HELD)
tree.get_node("Sigmoid").set_arg(0, "x")
Node.create_call_method("abs", ["y"], [])
Node.create_math_ops("*", ["y"], [name("y")])
Node.create_call_cell(nn.ReLU, ["y"])
PatternEngine([nn.Tanh, nn.ReLU], Same(lambda matched: [call(), Node.create_python("(")])).apply(tree)
PatternEngine([nn.Tanh, nn.ReLU], Same(lambda matched: list(matched.values()))).apply(tree)
PatternEngine([nn.Tanh, nn.ReLU], Same(lambda matched: int("raises"))).apply(tree)
""".strip().splitlines()


@pytest.mark.parametrize("misuse", MISUSES)
def test_a_failed_edit_changes_nothing(misuse):
    tree, other = SymbolTree.create(Net()), SymbolTree.create(Net())
    added = tree.insert(tree.after("relu"), call())
    scope = {"tree": tree, "other": other, "position": tree.after(added), "gone": tree.erase(added)}
    heard, before = [], (state(tree), state(other))
    tree.add_observer(heard.append)
    with pytest.raises(ERRORS):
        exec(misuse, globals() | scope)
    assert (state(tree), state(other), heard) == (*before, [])


def test_nodes_of_a_failed_replacement_can_be_used_again():
    tree, new = SymbolTree.create(Net()), call(nn.ELU(), argument="x")
    with pytest.raises(ValueError):
        tree.replace(tree.get_node("relu"), [new, Node.create_python("(")])
    tree.replace(tree.get_node("relu"), [new])
    assert torch.equal(tree.get_network()(X), Net().stack(nn.ELU()(X) * 2))


def entry_points():
    """Each public function, with good arguments."""
    tree = SymbolTree.create(Net())
    add, relu, pattern, y = tree.get_node("add"), tree.get_node("relu"), PatternNode("p", nn.ReLU), [name("y")]
    return tree, [
        (graft.optimize, Net(), ["torch.silu"]),
        (anf.lower, scale),
        (SymbolTree.create, Net()),
        (
            lambda *given: SymbolTree.create(Net(), entry=given[0], leaves=given[1], descend=given[2]),
            "forward",
            [],
            True,
        ),
        *((each, True) for each in (tree.nodes, tree.all_nodes, tree.get_node_tabulate, tree.print_node_tabulate)),
        *((each, "relu") for each in (tree.get_node, tree.before, tree.after, tree.erase, tree.add_custom_codes)),
        *((each, "new") for each in (tree.unique_name, tree.unique_field_name, tree.set_saved_file_name)),
        *((each, "new") for each in (add.get_attribute, add.set_func_name)),
        (tree.add_observer, print),
        (tree.insert, tree.after(relu), call()),
        (tree.append_node, call(), tree.get_node("if_node")),
        (tree.replace, relu, [call()]),
        (tree.set_output, 0, "y"),
        (tree.flatten_nodes, tree.get_node("if_node"), True),
        (Node.create_call_cell, nn.ELU(), y, y, {}, "new", False),
        (Node.create_call_function, abs, y, y, {}),
        (Node.create_call_method, "abs", y, y, {}),
        (Node.create_math_ops, "-", y, y),
        (Node.create_python, "pass", "new"),
        (Node.create_input, "new", value(1)),
        *((each, 0, "y") for each in (add.set_arg, add.set_target)),
        (add.set_arg_by_node, 0, relu, 0),
        (add.set_kwarg, "alpha", "2"),
        (add.append_kwarg, {}),
        (add.get_target_users, 0),
        (name, "y", ""),
        (ScopedValue.create_name_values, ["y"], [""]),
        (PatternNode, "p", nn.ReLU, []),
        *((each, relu) for each in (PatternNode.from_node, PatternNode.create_pattern_from_node, pattern.match)),
        (PatternNode.create_pattern_from_list, [nn.ReLU]),
        (pattern.add_input, pattern),
        (pattern.set_inputs, []),
        (PatternEngine, [nn.ReLU], Same()),
        (PatternEngine([nn.ReLU]).apply, tree),
    ]


@pytest.mark.parametrize("wrong", [object(), 1.5, b"y", [object()], None])
def test_wrong_types(wrong):
    tree, calls = entry_points()
    before = state(tree)
    for function, *arguments in calls:
        parameters = inspect.signature(function).parameters.values()
        optional = [each.default is None for each in parameters] + [False] * 2
        for index in range(len(arguments)):
            if wrong is None and (optional[index] or (function.__name__, index) == ("<lambda>", 0)):
                continue
            with pytest.raises(TypeError):
                function(*arguments[:index], wrong, *arguments[index + 1 :])
                pytest.fail(f"{function.__qualname__} took it as argument {index}")
    assert state(tree) == before


NO_NAMES = [
    "",
    " ",
    "a b",
    "class",
    "a'b",
    'a"b',
    "a\nb",
    "y; z",
    "y = z",
    "y#",
    "y) + (y",
    "y=1, z",
    "y\0",
    "€",
    "y\\",
]


@pytest.mark.parametrize("text", NO_NAMES)
def test_text_that_is_no_name_or_expression_is_refused(text):
    tree = SymbolTree.create(Net())
    before, add, y = state(tree), tree.get_node("add"), [name("y")]
    makers = [
        lambda: call(target=text),
        lambda: call(argument=text),
        lambda: call(kwargs={text: name("y")}),
        lambda: Node.create_call_method(text, y, y),
        lambda: Node.create_math_ops(text, y, y * 2),
        lambda: Node.create_input(text),
    ]
    edits = [
        *(lambda make=make: tree.insert(tree.after("tanh"), make()) for make in makers),
        lambda: add.set_arg(0, text),
        lambda: add.set_kwarg(text, "y"),
        lambda: add.set_kwarg("alpha", text),
        lambda: add.set_target(0, text),
        lambda: add.set_func_name(text),
        lambda: tree.set_output(0, text),
    ]
    for edit in edits:
        with pytest.raises(ValueError):
            edit()
    assert state(tree) == before


class Note(nn.Module):
    def forward(self, x, note):
        self.note = note
        return x


@pytest.mark.parametrize("text", [*NO_NAMES, "größe", "ﬁ", "__private", "a.b", "forward", "1st", "'''", "{y}"])
def test_strings_and_names_of_layers_stay_text(text):
    tree, note = SymbolTree.create(Net()), Note()
    given = {text: [text, (text,)]}
    variable = tree.unique_name(text)
    tree.insert(tree.after("relu"), call(note, variable, name=text, kwargs={"note": value(given)}))
    tree.insert(tree.after("Sigmoid"), call(name=text))
    new = tree.get_network()
    assert torch.equal(new(X), Net()(X)) and note.note == given and len(new.stack) == 3
    assert len(tree.get_node_tabulate(True).splitlines()) == len(tree.all_nodes()) + 2


def test_nodes_outlive_their_tree_and_then_all_is_freed():
    net = Net()
    alive = weakref.ref(net)
    node = SymbolTree.create(net).get_node("binop_mult")
    del net
    gc.collect()
    node.set_arg(1, "0")
    assert torch.equal(node.get_symbol_tree().get_network()(X), Net().stack(0 * X))
    del node
    gc.collect()
    assert alive() is None


def test_editing_while_iterating():
    tree, seen = SymbolTree.create(Net()), []
    for node in tree.nodes(True):
        seen.append(node.get_name())
        if node.get_name() == "relu":
            tree.erase("if_node")
            tree.erase("Sigmoid")
            tree.insert(tree.after(node), call())
    assert not {"if_node", "else_node", "add", "Sigmoid", "Identity"} & set(seen) and "Softsign" in seen


def test_observers_hear_whole_edits_and_may_edit_or_raise():
    tree, codes = SymbolTree.create(Net()), []

    def observer(edited):
        codes.append(edited.get_code())
        if tree.get_node("ELU"):
            tree.erase(tree.get_node("if_node") or 1 / 0)

    tree.add_observer(observer)
    with pytest.raises(ZeroDivisionError):
        PatternEngine([nn.Tanh, nn.ReLU], Same()).apply(tree)
    assert len(codes) == 2 and "tanh" not in codes[0] and "gain > 1:" not in codes[1]
    assert torch.equal(tree.get_network()(X), Net().stack(nn.ELU()(X)))


def test_a_replacement_that_erases_its_match():
    tree = SymbolTree.create(Net())
    with pytest.raises(RuntimeError, match="has erased a node of its match"):
        PatternEngine([nn.Tanh, nn.ReLU], Same(lambda matched: tree.erase("tanh") and None)).apply(tree)
    assert tree.get_node("relu") and not tree.get_node("ELU")


class AddOne(nn.Module):
    def forward(self, x):
        return x + 1


def test_threads_edit_one_tree():
    tree = SymbolTree.create(Net())

    def work():
        for _ in range(50):
            tree.erase(tree.insert(tree.after("input_gain"), call(AddOne(), "x", "x")))
            tree.insert(tree.after("input_gain"), call(AddOne(), "x", "x"))
            tree.get_code()

    threads, interval = [threading.Thread(target=work) for _ in range(4)], sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        for step in (threading.Thread.start, threading.Thread.join):
            for thread in threads:
                step(thread)
    finally:
        sys.setswitchinterval(interval)
    torch.testing.assert_close(tree.get_network()(X - 200), Net()(X))
    assert sum(node.get_instance_type() is AddOne for node in tree.nodes()) == 200


def test_deeply_nested_attributes():
    net = Net()
    for _ in range(100_000):
        net.nest = [getattr(net, "nest", None)]
    with pytest.raises(ValueError, match="nested too deeply"):
        graft.optimize(net)
