#include <fixtures/toy.hpp>

using namespace toy;
using namespace graft::captures;
using ToyTree = SymbolTree<Toy>;

namespace {
constexpr auto twice = rule<"twice">(op<F>(op<F>(a))).to(op<G>(a));
constexpr auto gated = rule<"gated">(op<Sub>(x, op<F>(op<G>(x)))).to(op<Flip>(x));

std::string run(std::string_view text, const auto& pass, const Options& options = {}) {
    auto tree = parse<ToyTree>(text);
    ok(rewrite(tree, pass, options));
    return show(tree);
}

/// The reason, the message, and the place of the node in the way, for `gated` at the node before the last.
std::string why(std::string_view text) {
    auto tree = parse<ToyTree>(text);
    std::uint32_t place = 0;
    for (const NodeId node : all_nodes(tree)) tree.annotate(node).spans = {{place++, 99}};
    const auto refusal = explain(tree, gated, tree.previous(tree.last(tree.body())));
    return refusal ? concat(name_of(refusal->reason), ": ", refusal->message, " at ", refusal->obstacle.begin)
                   : "fires";
}
}  // namespace

TEST_CASE("dead code goes, and effects stay") {
    CHECK(run("t = f a; u = g t; v = f a; w = tick v; out a", dead_code) == "tick(f(a)) out(a)");
}

TEST_CASE("equal nodes are merged where no write can tell") {
    const auto size = [](std::string_view text) {
        auto tree = parse<ToyTree>(text);
        return ok(rewrite(tree, common_subexpressions)).count("common_subexpressions");
    };
    CHECK(size("t = add a b; u = add b a; v = f t; w = f u; out v w") == 2);
    CHECK(size("t = sub a b; u = sub b a; v = f 1; w = f 2; out t u v w") == 0);
    CHECK(size("t = f a; u = f a; tick u; out t u") == 0);

    ToyTree tree;
    for (const char* text : {"one", "two", "one"}) ok(tree.add(Label{{}, text}));
    CHECK(ok(rewrite(tree, common_subexpressions)).total == 1);
}

TEST_CASE("passes run in sequence, and can be stopped after any rewrite") {
    constexpr auto all = passes(dead_code, rules(twice));
    constexpr std::string_view text = "t = f a; d = g t; u = f t; v = f u; w = f v; out w";
    CHECK(run(text, all) == "out(g(g(a)))");
    CHECK(run(text, all, {.stop_after = 0}) == "g(f(a)) out(f(f(f(f(a)))))");
    CHECK(run(text, all, {.stop_after = 2}) == "out(f(f(g(a))))");
}

TEST_CASE("a single pass does not visit new nodes") {
    constexpr auto both = rules(twice, rule<"again">(op<G>(a)).to(op<Flip>(a)));
    CHECK(run("t = f a; u = f t; out u", both, {.single_pass = true}) == "out(g(a))");
    CHECK(run("t = f a; u = f t; out u", both) == "out(flip(a))");
    constexpr auto swap = rules(rule<"swap">(roots(op<F>(x), op<G>(x))).to(roots(op<G>(x), op<F>(x))));
    CHECK(run("t = f a; c = cat a; u = g a; out t u c", swap, {.single_pass = true}) == "out(g(a),f(a),cat(a))");
}

TEST_CASE("the checking mode names a rule that breaks the tree") {
    auto tree = parse<ToyTree>("t = f a; u = g t; out u");
    constexpr auto liar = rules(rule<"liar">(op<F>(a)).to([](const auto& m, auto& build) {
        const NodeId user = m.tree().next(m.root());
        unchecked(build.tree()).set_operand(user, 0, value_of(user));
        return build.template add<Flip>(m[a]);
    }));
    CHECK(error_of(rewrite(tree, liar, {.verify_each = true})) ==
          "after rule 'liar': invalid tree: 'g' comes before its operand 0");
}

TEST_CASE("a transaction rolls back unless it is committed") {
    auto tree = parse<ToyTree>("t = f a; u = f t; out u");
    const Handle out = tree.handle(tree.last(tree.body()));
    const Handle old = ok(tree.input(out, 0));
    Handle made;
    {
        const Transaction attempt{tree};
        ok(rewrite(tree, rules(twice)));
        made = ok(tree.input(out, 0));
    }
    CHECK(show(tree) == "out(f(f(a)))");
    CHECK(tree.contains(old));

    Transaction attempt{tree};
    ok(rewrite(tree, rules(twice)));
    ok(attempt.commit());
    CHECK(show(tree) == "out(g(a))");
    CHECK_FALSE(tree.contains(made));
}

TEST_CASE("explain gives the nearest miss and the node in the way") {
    CHECK(why("t = g x; u = f t; v = sub x u; out v") == "fires");
    CHECK(why("t = f x; u = f t; v = sub x u; out v") == "shape: the pattern needs 'g' at 1");
    CHECK(why("t = g y; u = f t; v = sub x u; out v") ==
          "shape: the pattern needs the same value here as elsewhere at 0");
    CHECK(why("t = g x; u = f t; v = sub x u; out t") == "escape: a value of the match is also used outside it at 4");
    CHECK(why("t = g x; tick x; u = f t; v = sub x u; out v") ==
          "effect: a node between the parts of the match may write at 2");

    auto tree = parse<ToyTree>("t = f x; u = f t; v = sub x u; w = sub x v; out w");
    CHECK(ok(rewrite(tree, rules(gated), {.explain = true})).refusals.size() == 1);
    CHECK(ok(rewrite(tree, rules(gated), {.record = true})).refusals.empty());
}

namespace {
struct Nested;
struct Layer : Kind<"layer", Operands<1>> {
    std::shared_ptr<SymbolTree<Nested>> subtree;
};
struct Nested : Dialect<In, Out, F, G, Layer> {};
}  // namespace

TEST_CASE("a sub-tree is rewritten too, once however often it is used") {
    const auto inner = std::make_shared<SymbolTree<Nested>>();
    ok(inner->add<Out>(inner->add<F>(inner->add<F>(inner->add<In>()))));
    SymbolTree<Nested> tree;
    ok(tree.add<Out>(tree.add(Layer{{}, inner}, tree.add(Layer{{}, inner}, tree.add<In>()))));
    CHECK(ok(rewrite(tree, rules(twice))).total == 1);
    CHECK(inner->size() == 3);
}
