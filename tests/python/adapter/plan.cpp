#include <fixtures/python.hpp>

using namespace graft;
using namespace graft::captures;
using namespace graft::py::words;

namespace {
std::string lowered(std::string_view body) {
    static const Rulebook<py::Module> all = rules(
        rule<"square">(call<"torch.square">(a)).to(a * a),
        rule<"swap">(call<"torch.matmul">(a, b)).to(call<"torch.bmm">(b, a)),
        rule<"first">(call<"torch.pow">(a, b)).to(call<"torch.neg">(a)),
        rule<"plus">(call<"torch.sum">(a, b)).to(a + b),
        rule<"same">(call<"torch.abs">(call<"torch.exp">(a))).to(call<"torch.cosh">(a)), rule<"one">(a / 1).to(a));
    return rewritten_body(body, all);
}
}  // namespace

TEST_CASE("an operand with an effect is evaluated once, and in its turn") {
    CHECK(lowered("return torch.square(tick(3))") == "operand = tick(3)\nreturn operand * operand");
    CHECK(lowered("return tick(1) @ tick(2)") ==
          "operand = tick(1)\noperand_1 = tick(2)\nreturn torch.bmm(operand_1, operand)");
    CHECK(lowered("return x ** tick(2)") == "tick(2)\nreturn torch.neg(x)");
    CHECK(lowered("return x @ tick(2)") == "return torch.bmm(tick(2), x)");
    CHECK(lowered("return x @ (x := y)") == "operand = x\noperand_1 = (x := y)\nreturn torch.bmm(operand_1, operand)");
    CHECK(lowered("return tick(0), torch.square(tick(3))") == "return tick(0), torch.square(tick(3))");
}

TEST_CASE("an operand that may raise is not dropped") {
    CHECK(lowered("return x ** y[0]") == "y[0]\nreturn torch.neg(x)");
}

TEST_CASE("a temporary goes only where it can") {
    CHECK(lowered("if y: return torch.square(g())") == "if y: operand = g(); return operand * operand");
    for (const char* body :
         {"return lambda: torch.square(g())", "return y and torch.square(g())", "while torch.square(g()): pass",
          "if x: pass\nelif torch.square(g()): pass", "return torch.square(g()), locals()",
          "class C: z = torch.square(g())", "with x, torch.square(g()): pass"}) {
        CHECK(lowered(body) == body);
    }
}

TEST_CASE("an operand from an earlier statement keeps its value") {
    CHECK(lowered("t = torch.exp(x + 1)\nreturn t.abs()") == "return torch.cosh(x + 1)");
    CHECK(lowered("t = torch.exp(x + 1)\nx = 0\nreturn t.abs(), x") ==
          "operand = x + 1\nx = 0\nreturn torch.cosh(operand), x");
    CHECK(lowered("t = torch.exp(g())  # why\nreturn t.abs()") == "operand = g()\n# why\nreturn torch.cosh(operand)");
    CHECK(lowered("x = torch.exp(x); y = 2; x = x.abs()\nreturn x") == "y = 2; x = torch.cosh(x)\nreturn x");
}

TEST_CASE("operators get the parentheses that they need") {
    CHECK(lowered("return 10 - torch.sum(x, y)") == "return 10 - (x + y)");
    CHECK(lowered("return torch.sum(x, y).bit_length()") == "return (x + y).bit_length()");
    CHECK(lowered("return torch.sum(x - 1, y - 1)") == "return x - 1 + (y - 1)");
    CHECK(lowered("return torch.square(-3)") == "return -3 * -3");
    CHECK(lowered("return torch.square(1 + 2)") == "operand = 1 + 2\nreturn operand * operand");
    CHECK(lowered("return torch.sum(x if y else 0, y)") == "return (x if y else 0) + y");
    CHECK(lowered("return torch.sum(x\n  - 1,  # one\n  y)") == "# one\nreturn (x\n  - 1) + y");
    CHECK(lowered("return(x)**2if y else 0") == "return torch.neg(x) if y else 0");
}

TEST_CASE("a copy becomes an alias only where nothing can write to either") {
    CHECK(lowered("b = x / 1\nb.add_(2)") == "b = x / 1\nb.add_(2)");
    CHECK(lowered("return x / 1") == "return x / 1");
    CHECK(lowered("return torch.tanh(x / 1)") == "return torch.tanh(x)");
}

TEST_CASE("the text that an f-string shows stays") {
    CHECK(lowered("return f'{x ** 2} {x ** 2=}'") == "return f'{torch.neg(x)} {x ** 2=}'");
}

TEST_CASE("arguments that the pattern does not name must be defaults") {
    constexpr auto fuse = rules(rule<"fma">(a * b + c).to(call<"torch.addcmul">(c, a, b)));
    CHECK(rewritten_body("return torch.add(other=1, input=x * y, alpha=1)", fuse) == "return torch.addcmul(1, x, y)");
    for (const char* body : {"return torch.add(x * y, x, alpha=10)", "return torch.add(x * y, x, alpha=1.0)",
                             "return torch.add(x * y, *x)", "return torch.add(x * y, x, **y)", "return 'a' + x * y"}) {
        CHECK(rewritten_body(body, fuse) == body);
    }
}
