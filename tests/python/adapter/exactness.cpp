#include <fixtures/python.hpp>

using namespace graft;
using namespace graft::captures;
using namespace graft::py::words;

TEST_CASE("a constant that is nearly the pattern's does not match") {
    constexpr auto exact = rules(rule<"zero">(x + 0).to(call<"torch.clone">(x)),
                                 rule<"rows">(call<"torch.sum">(x, 1)).to(call<"torch.trace">(x)));
    CHECK(rewritten_body("return x + 0, x.sum(1)", exact) == "return torch.clone(x), torch.trace(x)");
    for (const char* body : {"return x + 1e-9", "return x + 0.0", "return x + False", "return x.sum(-1)"}) {
        CHECK(rewritten_body(body, exact) == body);
    }
}

TEST_CASE("+ commutes only where the rule says so") {
    CHECK(rewritten_body("return 'a' + x, [1] + x", rules(rule<"suffix">(x + "a").to(call<"torch.neg">(x)))) ==
          "return 'a' + x, [1] + x");
    CHECK(rewritten_body("return 1 + x", rules(rule<"next">((x + 1).either_order()).to(call<"torch.neg">(x)))) ==
          "return torch.neg(x)");
}

TEST_CASE("a call whose result is unused is not dead") {
    py::Module module =
        ok(TorchSource{}.read({{}, "def f(xs, y):\n    _ = xs.pop()\n    y[0]\n    return y + 1, y + 1\n"}));
    CHECK(ok(rewrite(module, passes(dead_code, common_subexpressions))).total == 0);
}

TEST_CASE("a literal in a replacement keeps its value") {
    using namespace graft::py::words;
    using graft::captures::x;
    const auto passing = [](auto literal) {
        return rewritten_body("x.exp()",
                              graft::rules(graft::rule<"r">(call<"torch.exp">(x)).to(call<"torch.add">(x, literal))));
    };
    CHECK(passing("a\"); b(\"\\\n") == R"(torch.add(x, "a\"); b(\"\\\n"))");
    CHECK(passing(-std::numeric_limits<double>::infinity()) == "torch.add(x, -1e999)");
    CHECK(passing(std::numeric_limits<double>::quiet_NaN()) == "x.exp()");
}
