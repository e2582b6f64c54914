#include <fixtures/python.hpp>

namespace {
std::string fused(std::string source) { return rewritten(std::move(source), graft::torch::pack); }
}  // namespace

TEST_CASE("a replacement uses the shortest name that is in scope") {
    CHECK(fused("import torch\nimport torch.nn.functional as G\ny = x * torch.sigmoid(x)\n")
              .ends_with("y = G.silu(x)\n"));
    CHECK(fused("def f(x):\n import torch as t\n return x * t.sigmoid(x)\n")
              .ends_with("return t.nn.functional.silu(x)\n"));
}

TEST_CASE("a class hides its attributes' names from itself alone, and private names from its methods too") {
    const std::string head = "from torch.nn import functional as G\nclass A:\n def G(self): pass\n";
    CHECK(fused(head + " def f(self, x): return x * x.sigmoid()\n").ends_with("return G.silu(x)\n"));
    CHECK(fused(head + " y = x * x.sigmoid()\n").ends_with("y = F.silu(x)\n"));
    CHECK(fused("import torch.nn.functional as __G\nclass A:\n def f(self, x): return x * x.sigmoid()\n")
              .ends_with("return F.silu(x)\n"));
}

TEST_CASE("a missing import is added once, before its use, under a free name") {
    CHECK(fused("'doc'\nF = 1\na = x * x.sigmoid()\nb = y * y.sigmoid()\nimport torch\n") ==
          "'doc'\nimport torch.nn.functional as F_1\nF = 1\na = F_1.silu(x)\nb = F_1.silu(y)\nimport torch\n");
    CHECK(fused("@d\ndef f(x, torch): return x * x.sigmoid()") ==
          "import torch.nn.functional as F\n@d\ndef f(x, torch): return F.silu(x)");
}

TEST_CASE("an import that may fail stays guarded") {
    CHECK(fused("if ok:\n from torch import sigmoid\ndef f(x):\n return x * sigmoid(x), x * sigmoid(x)\n") ==
          "if ok:\n from torch import sigmoid\n import torch.nn.functional as F\ndef f(x):\n return F.silu(x), "
          "F.silu(x)\n");
    CHECK(fused("if TYPE_CHECKING:\n import torch\ndef f(x):\n return x * x.sigmoid()\n")
              .ends_with("def f(x):\n import torch.nn.functional as F\n return F.silu(x)\n"));
}

namespace {
using namespace graft::py::words;
using graft::captures::x;

template <graft::FixedString Name>
std::string calling(std::string source) {
    return rewritten(std::move(source), graft::rules(graft::rule<"r">(call<"torch.exp">(x)).to(call<Name>(x))));
}
}  // namespace

TEST_CASE("a new import works whether or not the name is in a module") {
    CHECK(calling<"lib.fused">("y = a.exp()\n") == "import lib\ny = lib.fused(a)\n");
    CHECK(calling<"lib.ops.fused">("y = a.exp()\n") == "from lib import ops\ny = ops.fused(a)\n");
    CHECK(calling<"lib.Outer.Inner.apply">("y = a.exp()\n") == "from lib import Outer\ny = Outer.Inner.apply(a)\n");
}

TEST_CASE("new imports stay together, above the first statement") {
    const auto two = graft::rules(graft::rule<"r">(call<"torch.exp">(x)).to(call<"one.f">(call<"two.g">(x))));
    const std::string imports = "import one\nimport two\n";
    CHECK(rewritten("y = a.exp()\n", two) == imports + "y = one.f(two.g(a))\n");
    CHECK(rewritten("'doc'\ny = a.exp()\n", two) == "'doc'\n" + imports + "y = one.f(two.g(a))\n");
}

TEST_CASE("a local import that may not have run is read as the match reads it") {
    const std::string body = "def f(a):\n for _ in a:\n  if a: return lib.k.exp()\n  import lib\n";
    CHECK(calling<"lib.fused">(body).find("return lib.fused(lib.k)") != std::string::npos);
}

TEST_CASE("a builtin needs an import only where it is hidden") {
    CHECK(calling<"builtins.abs">("y = a.exp()\n") == "y = abs(a)\n");
    CHECK(calling<"builtins.abs">("def f(abs): return a.exp()\n") ==
          "import builtins\ndef f(abs): return builtins.abs(a)\n");
    CHECK(calling<"builtins.abs">("abs = 1\ny = a.exp()\n").ends_with("y = builtins.abs(a)\n"));
}

TEST_CASE("what is no value is not moved out of its brackets") {
    constexpr graft::Capture<"i"> i;
    const auto picks = graft::rules(graft::rule<"r">(call<"torch.exp">(item(x, i))).to(call<"torch.add">(x, i)));
    CHECK(rewritten_body("return x[y].exp()", picks) == "return torch.add(x, y)");
    for (const std::string body : {"return x[1:].exp()", "return x[:, 0].exp()"})
        CHECK(rewritten_body(body, picks) == body);
}
