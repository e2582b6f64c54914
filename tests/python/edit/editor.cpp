#include <fixtures/catch.hpp>
#include <graft/frameworks/torch.hpp>
#include <graft/python/adapter/adapter.hpp>
#include <graft/python/edit/editor.hpp>
#include <graft/python/resolver/static_resolver.hpp>

using namespace graft;
using namespace graft::py::edit;

namespace {

py::Module lowered(std::string text) {
    const py::Adapter<py::StaticResolver<Torch>> adapter;
    py::Module module = ok(adapter.read({{}, std::move(text)}));
    ok(adapter.lower(module, nullptr));
    return module;
}

struct Edited {
    Editor editor;
    Function& f;

    explicit Edited(std::string text, std::string_view name = "f")
        : editor(lowered(std::move(text))), f(*ok(editor.function(name))) {}
    Node operator[](const std::string& name) const { return ok(f.find(name)); }
    [[nodiscard]] std::string code() const { return ok(editor.code()); }
    [[nodiscard]] std::string names(const std::vector<Edge>& edges) const {
        std::string text;
        for (const Edge& edge : edges) text += ok(f.about(edge.node))->name + ' ';
        return text;
    }
};

constexpr const char* networks = R"(import math
from torch import nn
class Block(nn.Module):
    def forward(self, x):
        return x
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.block = Block()
        self.drop = nn.Dropout(math.pi / 10)
        self.stack = nn.Sequential(nn.ReLU(), nn.Tanh())
    def forward(self, x):
        x = self.drop(x)
        return self.stack(self.block(x))
)";

}  // namespace

TEST_CASE("an intermediate is written out only when an edit needs it") {
    Edited e{"def f(x):\n    # why\n    return a(b(x), c(d(x)))  # how\n"};
    ok(e.f.set_argument(e["d"], 0, "x + 1"));
    CHECK(e.code() == "def f(x):\n    # why\n    return a(b(x), c(d(x + 1)))  # how\n");
    ok(e.f.insert(after(e["c"]), "c_var = g(c_var)"));
    CHECK(e.code() ==
          "def f(x):\n    # why\n    b_var = b(x)\n    c_var = c(d(x + 1))\n    c_var = g(c_var)\n    return a(b_var, "
          "c_var)  # how\n");
}

TEST_CASE("what was read before a call still is") {
    Edited e{"def f(s):\n    return s.count + s.step()\n"};
    ok(e.f.insert(after(e["step"]), "log()"));
    CHECK(e.code() ==
          "def f(s):\n    count_var = s.count\n    step_var = s.step()\n    log()\n    return count_var + step_var\n");
}

TEST_CASE("an elif gets a block when its test needs one") {
    Edited e{"def f(x):\n  if x: return 1\n  elif t(x):\n    return 2\n  else:\n    return 3\n"};
    ok(e.f.insert(after(e["t"]), "log()"));
    CHECK(e.code() ==
          "def f(x):\n  if x:\n      return 1\n  else:\n      t_var = t(x)\n      log()\n      if t_var:\n        "
          "return 2\n      else:\n        return 3\n");
}

TEST_CASE("edges follow branches, loops and edits") {
    Edited e{"def f(x):\n for i in r:\n  x = a(x)\n  if i: break\n  x = b(x)\n return c(x)\n"};
    CHECK(e.names(ok(e.f.providers(e["c"]))[0]) == "input_x a b ");
    CHECK(e.names(ok(e.f.users(e["b"]))[0]) == "a c ");
    const Node added = ok(e.f.insert(before(e["c"]), "x = d(x)"));
    CHECK(e.names(ok(e.f.providers(e["c"]))[0]) == "d ");
    ok(e.f.erase(added));
    CHECK(e.names(ok(e.f.providers(e["c"]))[0]) == "input_x a b ");
}

TEST_CASE("bad edits are errors and change nothing") {
    Edited e{"def f(x, y):\n    z = a(x)\n    return z\n"};
    const Edited other{"def f(x): pass\n"};
    CHECK(error_of(e.f.insert(after(e["input_x"]), "g()")) == "no node can go before or between parameters");
    CHECK(error_of(e.f.erase(other["Pass"])) == "the node belongs to another function");
    CHECK(error_of(e.f.set_argument(e["a"], 1, "y")) == "'a' has no argument 1");
    CHECK_FALSE(e.f.insert(after(e["a"]), "g("));
    CHECK_FALSE(e.editor.is_modified());
    const Node gone = e["a"];
    ok(e.f.erase(gone));
    CHECK(error_of(e.f.erase(gone)) == "the node has been erased");
    CHECK(e.editor.code().error().describe("m") == "m:3:5: 'z' has no definition where 'return' reads it");
}

TEST_CASE("parameters, keywords, targets and outputs") {
    Edited e{"def f(x, /, k=1, **rest):\n    u, v = a((x))\n    w = b(i for i in x)\n    return u, v\n"};
    ok(e.f.add_parameter("mask"));
    ok(e.f.set_keyword(e["a"], "mask", "mask"));
    ok(e.f.set_keyword(e["b"], "k", "k"));
    ok(e.f.set_target(e["a"], 1, "t"));
    ok(e.f.set_output(1, "t"));
    ok(e.f.retarget(e["b"], "m.c"));
    CHECK(e.code() ==
          "def f(x, /, k=1, *, mask, **rest):\n    u, t = a((x), mask=mask)\n    w = m.c((i for i in x), k=k)\n    "
          "return u, t\n");
}

TEST_CASE("flattening a branch") {
    Edited e{
        "def f(x):\n    if t(x):\n        try:\n            x = '''a\n        b'''\n        finally: pass\n        "
        "return x\n    else:\n        x = 2\n    return 3\n"};
    ok(e.f.flatten(e["if_node"], true, true));
    CHECK(e.code() == "def f(x):\n    try:\n        x = '''a\n        b'''\n    finally: pass\n    return x\n");
}

TEST_CASE("networks, containers, new layers and pruning") {
    Edited e{networks, "Net.forward"};
    std::string heard;
    e.editor.observers.emplace_back([&](std::string_view name) { heard += concat(name, ' '); });
    CHECK(ok(e.f.about(e["block"]))->type == NodeType::tree);
    CHECK(ok(e.f.about(e["drop"]))->type == NodeType::call_cell);
    Function& block = *ok(e.editor.sub_tree(e["block"]));
    ok(block.append(concat("x = self.", ok(e.editor.add_field("Block", "act", "nn.GELU()")), "(x)")));
    ok(e.editor.erase_layer(e["stack"], 0));
    CHECK(ok(e.editor.layers(e["stack"])) == std::vector<std::string>{"Tanh"});
    ok(e.f.erase(e["drop"]));
    ok(e.editor.add_code("import os"));
    CHECK(heard == "Block.__init__ Block.forward Net.__init__ Net.forward  ");
    CHECK(ok(e.editor.code(true)) == R"(from torch import nn
import os
class Block(nn.Module):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.act = nn.GELU()
    def forward(self, x):
        x = self.act(x)
        return x
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.block = Block()
        self.stack = nn.Sequential(nn.ReLU(), nn.Tanh())
        del self.stack[0]
    def forward(self, x):
        return self.stack(self.block(x))
)");
}

TEST_CASE("a field is read before a call that may replace it") {
    Edited e{"class C:\n def f(self):\n  return self.log.add(self.step())\n", "C.f"};
    ok(e.f.insert(after(e["step"]), "pass"));
    CHECK(e.code() ==
          "class C:\n def f(self):\n  add_var_1 = self.log.add\n  step_var = self.step()\n  pass\n  return "
          "add_var_1(step_var)\n");
}

TEST_CASE("text stays one name or one expression") {
    Edited e{networks, "Net.forward"};
    const std::string text =
        GENERATE("", "a b", "class", "a'b", "a\nb", "x; y", "x#", "x) + (x", "x=1, y", "x): pass\ndef g(y");
    CHECK_FALSE(e.f.set_argument(e["drop"], 0, text));
    CHECK_FALSE(e.f.set_keyword(e["drop"], text, "x"));
    CHECK_FALSE(e.f.set_keyword(e["drop"], "k", text));
    CHECK_FALSE(e.f.retarget(e["drop"], text));
    CHECK_FALSE(e.f.set_target(e["drop"], 0, text));
    CHECK_FALSE(e.f.set_output(0, text));
    CHECK_FALSE(e.f.add_parameter(text));
    CHECK_FALSE(e.editor.add_field("Net", text, "1"));
    CHECK_FALSE(e.editor.add_field("Block", "k", text));
    CHECK_FALSE(e.editor.insert_layer(e["stack"], 0, text));
    CHECK_FALSE(e.editor.replace_layer(e["stack"], 0, text));
    CHECK_FALSE(e.editor.is_modified());
    CHECK(e.code() == networks);
}

TEST_CASE("a node that is empty, made up, or of a dropped editor is an error") {
    Edited e{networks, "Net.forward"};
    const Node dropped = Edited{networks, "Net.forward"}["stack"];
    for (const Node& node : {Node{}, Node{e["drop"].listing, NodeId{1000}}, Node{e["drop"].listing, {}}, dropped}) {
        CHECK_FALSE(e.f.about(node));
        CHECK_FALSE(e.f.users(node));
        CHECK_FALSE(e.f.insert(before(node), "pass"));
        CHECK_FALSE(e.f.append("pass", node));
        CHECK_FALSE(e.f.replace(node, "pass"));
        CHECK_FALSE(e.f.flatten(node));
        CHECK_FALSE(e.editor.sub_tree(node));
        CHECK_FALSE(e.editor.erase_layer(node, 0));
    }
    CHECK_FALSE(e.editor.function("Net.Inner.forward"));
    CHECK(e.code() == networks);
}

TEST_CASE("observers hear whole edits, and may edit or leave") {
    Edited e{"def f(x):\n    x = a(x)\n    return x\n"};
    std::vector<std::string> seen;
    e.editor.observers.emplace_back([&](std::string_view /*name*/) {
        e.editor.observers.clear();
        seen.push_back(e.code());
        ok(e.f.erase(e["b"]));
    });
    const Node added = ok(e.f.replace(e["a"], "x = b(x)"));
    CHECK(seen == std::vector<std::string>{"def f(x):\n    x = b(x)\n    return x\n"});
    CHECK_FALSE(e.f.contains(added));
}

TEST_CASE("a long chain of elifs, each with a variable of its own") {
    constexpr int count = 1000;
    const auto chain = [](std::string_view callee) {
        std::string text = "def f(x):\n    if x:\n        pass\n";
        for (int at = 0; at < count; ++at)
            text += concat("    elif x == ", at, ":\n        v", at, " = ", callee, "(x)\n        x = v", at, '\n');
        return text + "    return x\n";
    };
    Edited e{chain("a")};
    for (const Node& node : e.f.nodes(true)) {
        if (ok(e.f.about(node))->form == Form::call) ok(e.f.retarget(node, "b"));
    }
    CHECK(ok(e.f.providers(e["return"]))[0].size() == count + 1);
    CHECK(e.code() == chain("b"));
}
