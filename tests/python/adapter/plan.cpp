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

TEST_CASE("an in-place operator passes for the plain one only where both give one dtype") {
    constexpr auto fuse = rules(rule<"fma">(a * b + c).to(call<"torch.addcmul">(c, a, b)));
    CHECK(rewritten_body("t = x * y\nt += x\nreturn t", fuse) == "t = torch.addcmul(x, x, y)\nreturn t");
    CHECK(rewritten_body("t = x * y\nt += 2\nreturn t", fuse) == "t = torch.addcmul(2, x, y)\nreturn t");
    CHECK(rewritten_body("t = x * x\nt += y\nreturn t", fuse) == "t = x * x\nt += y\nreturn t");
}

TEST_CASE("a write in place is private only if no view or copy shows it") {
    constexpr auto fuse = rules(rule<"double">(call<"torch.flatten">(a) + a * 2).to(call<"torch.neg">(a)),
                                rule<"shift">(a - 1).to(call<"torch.cosh">(a)));
    CHECK(rewritten_body("t = -x\nt -= 1\nreturn t", fuse) == "t = -x\nt = torch.cosh(t)\nreturn t");
    for (const char* body : {"t = +x\nt -= 1\nreturn t", "t = -x\nu = +t\nt -= 1\nreturn t, u",
                             "t = -x\nreturn t.flatten() + t.mul_(2)"}) {
        CHECK(rewritten_body(body, fuse) == body);
    }
}

TEST_CASE("a replacement that works in place is not taken to give a new value") {
    constexpr auto fuse =
        rules(rule<"relu">(call<"torch.abs">(a)).to(call<"torch.nn.functional.relu">(a, kw<"inplace">(true))));
    CHECK(rewritten_body("return x.abs()", fuse) == "return x.abs()");
}

TEST_CASE("a conditional expression evaluates on one side only what may be skipped") {
    constexpr auto fuse = rules(rule<"choose">(call<"torch.masked_fill">(a, b, c)).to(if_else(b, a + 1, c * 2)));
    CHECK(rewritten_body("return 1 + x.masked_fill(y, 3)", fuse) == "return 1 + (x + 1 if y else 3 * 2)");
    CHECK(rewritten_body("return x.masked_fill(y, g())", fuse) == "operand = g()\nreturn x + 1 if y else operand * 2");
    CHECK(rewritten_body("return x.masked_fill(y, y[0])", fuse) ==
          "operand = y[0]\nreturn x + 1 if y else operand * 2");
}

TEST_CASE("the graph stays valid when an if goes with the match") {
    const Rulebook<py::Module> attention = rules(torch::attention);
    CHECK(rewritten_body("s = x @ x.mT\nif y: s = s + y[0]\nreturn (s.softmax(-1) @ x).contiguous()", attention) ==
          "return torch.nn.functional.scaled_dot_product_attention(x, x, x, "
          "attn_mask=torch.atleast_2d(y[0].to(x.dtype)) if y else None, "
          "scale=1.0).contiguous()");
}

TEST_CASE("constants match as expressions, within the stated tolerance") {
    constexpr auto fuse = rules(rule<"root">(product(near(1.5, 1e-3), call<"torch.exp">(a))).to(call<"torch.cosh">(a)));
    for (const char* body : {"return x.exp() * 1.501", "return 3 * x.exp() / 2", "return 2.25 ** 0.5 * x.exp()",
                             "return x.exp() * (2 - 0.5)"}) {
        CHECK(rewritten_body(body, fuse).find("torch.cosh(x)") != std::string::npos);
    }
    for (const char* body :
         {"return x.exp() * 1.502", "return x.exp() * (1 / 0)", "return x.exp() * y", "return 1.5 / x.exp()"})
        CHECK(rewritten_body(body, fuse) == body);
}

TEST_CASE("an assignment to several targets is not taken apart") {
    constexpr auto fuse = rules(rule<"kept">(call<"torch.abs">(keep(call<"torch.exp">(a)))).to(call<"torch.cosh">(a)));
    CHECK(rewritten_body("s = x.exp()\nreturn s.abs(), s", fuse) == "s = x.exp()\nreturn torch.cosh(x), s");
    const char* both = "s = t = x.exp()\nreturn s.abs(), t";
    CHECK(rewritten_body(both, fuse) == both);
}
