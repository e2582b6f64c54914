#include <fixtures/catch.hpp>
#include <graft/anf/forms.hpp>

#include "../../examples/compiler/optimise.hpp"

using namespace graft;

namespace {

anf::Module lowered(std::string source) {
    anf::Module module = anf::lower(ok(anf::read({{}, std::move(source)})));
    ok(anf::verify(module));
    return module;
}

template <class K>
std::vector<NodeId> all(const anf::Module& module) {
    std::vector<NodeId> found;
    for (const NodeId node : all_nodes(module)) {
        if (is<K>(module, node)) found.push_back(node);
    }
    return found;
}

std::string names(const anf::Module& module, const std::vector<NodeId>& nodes) {
    std::string text;
    for (const NodeId node : nodes) text += concat(text.empty() ? "" : " ", module.symbols[module.origins[node].name]);
    return text;
}

}  // namespace

TEST_CASE("a branch is a switch, and a merged variable a parameter") {
    const anf::Module module = lowered(
        "class Net:\n"
        "    def forward(self, x, /, n=2, *rest, scale, **more):\n"
        "        if n:\n"
        "            x = self.act(x)\n"
        "        return x * scale\n");
    CHECK(anf::to_text(module) ==
          "function Net.forward(%self.1, %x.2, /, %n.3=2, *%rest.4, %scale.5, **%more.6):  # 2:5 in Net\n"
          "    %7 = switch(%n.3, @then.8, @else.9)  # 3:9\n"
          "    jump %7()  # 3:9\n"
          "@then.8():  # 3:9\n"
          "    %10 = resolve[self.act](%self.1)  # 4:17\n"
          "    %x.11 = %10(%x.2)  # 4:17\n"
          "    jump @join.12(%x.11)  # 3:9\n"
          "@else.9():  # 3:9\n"
          "    jump @join.12(%x.2)  # 3:9\n"
          "@join.12(%x.13):  # 3:9\n"
          "    %14 = binary[*](%x.13, %scale.5)  # 5:16\n"
          "    return(%14)  # 5:9\n\n");
}

TEST_CASE("a parameter that only ever receives one value is removed") {
    const anf::Module module = lowered(
        "def f(same, n):\n"
        "    while n:\n"
        "        while g():\n"
        "            copy = same\n"
        "            if g(): same = copy\n"
        "        n -= 1\n"
        "    return same\n");
    CHECK(names(module, all<anf::Parameter>(module)) == "same n n");
}

TEST_CASE("only a variable that changes after it is captured needs a cell") {
    const anf::Module module =
        lowered("def f(a):\n    b = c = a\n    g = lambda: a + b + c\n    c = 2\n    return g\n");
    CHECK(names(module, all<anf::Cell>(module)) == "c");
}

TEST_CASE("size is linear in the source") {
    const auto size = [](int depth) {
        std::string source = "def f(x):\n";
        std::string margin = " ";
        for (int level = 0; level < depth; ++level, margin += ' ')
            source += concat(margin, "for i in x:\n", margin, " if i and x: break\n", margin, " x = x + i\n");
        return lowered(source + " return x\n").size();
    };
    CHECK(size(18) - size(12) == size(12) - size(6));
}

TEST_CASE("a hook wraps parameters") {
    anf::Module module = lowered("def f(x, n):\n    return x * x + n\n");
    const NodeId function = module.first(module.body());
    anf::wrap_parameters(module, function, [&](Place place, NodeId parameter) {
        return names(module, {parameter}) == "x" ? anf::apply_named(module, place, "half", parameter)
                                                 : value_of(parameter);
    });
    ok(anf::verify(module));
    const NodeId cast = all<anf::Apply>(module).at(0);
    const std::vector<NodeId> operators = all<anf::Binary>(module);
    CHECK(module.source_of(cast, 1) == module.parameters(function)[0]);
    CHECK(module.source_of(operators[0], 0) == cast);
    CHECK(module.source_of(operators[0], 1) == cast);
    CHECK(module.source_of(operators[1], 1) == module.parameters(function)[1]);
}

TEST_CASE("verify finds a broken function") {
    anf::Module module = lowered("def f(x):\n    while x: x = x()\n");
    const NodeId jump = all<anf::Jump>(module).back();
    SECTION("a missing argument") {
        module.set_operands(jump, std::array{module.operand(jump, 0)});
        CHECK(error_of(anf::verify(module)) == "invalid tree: 'jump' passes a block the wrong number of arguments");
    }
    SECTION("a missing end") {
        module.erase(jump);
        CHECK(error_of(anf::verify(module)).ends_with("does not end it"));
    }
}

TEST_CASE("a rule cannot take the end of a function away") {
    using captures::x;
    anf::Module module = lowered("def f(x):\n    return x\n");
    const auto careless = rule<"careless">(op<anf::Return>(x)).to(op<anf::Iterate>(x)).taking_effects();
    const Report report = ok(rewrite(module, rules(careless), {.record = true}));
    CHECK(report.total == 0);
    CHECK(report.refusals.at(0).reason == Reason::spelling);
}

TEST_CASE("only a function that is called once is inlined, and its nodes keep their origins") {
    anf::Module module = lowered(
        "def f(x):\n"
        "    def once(v):\n"
        "        for k in v:\n"
        "            if k: return k\n"
        "    def twice(v): return -v\n"
        "    return twice(twice(once(x))), 1 + 2\n");
    const Report report = ok(compiler::optimise(module, {.verify_each = true}));
    ok(anf::verify(module));
    CHECK(report.count("inline_function") == 1);
    CHECK(all<anf::Apply>(module).size() == 2);
    CHECK(module.span(all<anf::Next>(module).at(0)).in(*module.text).starts_with("for k in v"));
    CHECK(module.span(module.source_of(all<anf::Tuple>(module).at(0), 1)).in(*module.text) == "1 + 2");
}
