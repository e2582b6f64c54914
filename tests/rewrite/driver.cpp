#include <fixtures/pointer_tree.hpp>
#include <fixtures/toy.hpp>

using namespace toy;
using namespace graft::captures;

namespace {

constexpr auto fuse = rule<"fma">(op<Add>(op<Mul>(a, b), c)).to(op<Fma>(a, b, c));
constexpr auto twice = rule<"twice">(op<F>(op<F>(a))).to(op<G>(a));
constexpr auto one = op<Const>().where([](const Const& constant) { return constant.value == 1; });
constexpr auto times_one = rule<"times_one">(op<Mul>(a, one)).to(a);
constexpr auto unflip = rule<"unflip">(op<Flip>(op<Flip>(a))).to(a);
constexpr auto first = rule<"first">(op<Cat>(a, b)).to(a);
constexpr auto basics = rules(fuse, twice, times_one, unflip, first);
}  // namespace

#define ON_EACH_MODEL(name) TEMPLATE_TEST_CASE(name, "", SymbolTree<Toy>, PointerTree<Toy>)

ON_EACH_MODEL("patterns match through copies and in either order") {
    CHECK(rewritten<TestType>("t = mul a b; v = add t c; out v", basics) == "out(fma(a,b,c))");
    CHECK(rewritten<TestType>("t = mul a b; u = copy t; v = add c u; out v", basics) == "out(fma(a,b,c))");
    CHECK(rewritten<TestType>("t = f x; u = f t; v = f u; out v", basics) == "out(f(g(x)))");

    constexpr auto factor = rules(rule<"factor">(op<Add>(op<Mul>(x, y), x)).to(op<Sub>(x, y)));
    CHECK(rewritten<TestType>("t = mul a b; v = add t b; out v", factor) == "out(sub(b,a))");
    CHECK(refusal<TestType>("t = mul a b; v = add t c; out v", factor) == "no match");
}

ON_EACH_MODEL("guards and replacements see typed captures") {
    constexpr auto halve = rules(rule<"halve">(op<F>(op<Const>().as(k)))
                                     .when([](const auto& m) { return m[k].value % 2 == 0; })
                                     .to(op<Const>().with([](const auto& m) { return Const{{}, m[k].value / 2}; })));
    CHECK(rewritten<TestType>("t = f 4; u = f t; v = f u; out v 4", halve) == "out(f(1),4)");
    CHECK(refusal<TestType>("t = f 3; out t", halve) == "guard");
}

ON_EACH_MODEL("a value that is used outside the match stays") {
    CHECK(refusal<TestType>("t = mul a b; v = add t c; out v t", basics) == "escape");
    CHECK(refusal<TestType>("t = mul a b; v = add t t; out v", basics) == "escape");
    constexpr auto square = rules(rule<"square">(op<Mul>(op<F>(a), op<F>(a))).to(op<G>(a)));
    CHECK(rewritten<TestType>("t = f x; v = mul t t; out v", square) == "out(g(x))");
}

ON_EACH_MODEL("effects are neither passed nor dropped") {
    CHECK(refusal<TestType>("t = mul a b; tick a; v = add t c; out v", basics) == "effect");
    CHECK(rewritten<TestType>("tick a; t = mul a b; v = add t c; tick b; out v", basics) ==
          "tick(a) tick(b) out(fma(a,b,c))");
    CHECK(rewritten<TestType>("t = tick b; v = cat a t; out v", basics) == "tick(b) out(a)");

    constexpr auto absorb = rule<"absorb">(op<F>(op<Tick>(a))).to(op<Tick>(a));
    CHECK(refusal<TestType>("t = tick x; v = f t; out v", rules(absorb)) == "effect");
    CHECK(rewritten<TestType>("t = tick x; v = f t; out v", rules(absorb.taking_effects())) == "out(tick(x))");
    CHECK(refusal<TestType>("t = tick x; u = g x; v = f t; out u v", rules(absorb.taking_effects())) == "effect");

    constexpr auto make_write = rule<"make_write">(op<G>(a)).to(op<Tick>(a));
    CHECK(rewritten<TestType>("t = mul a b; g a; v = add t c; out v", rules(fuse, make_write)) ==
          "tick(a) out(add(mul(a,b),c))");
}

ON_EACH_MODEL("a fresh value becomes an alias only where no write can show it") {
    CHECK(refusal<TestType>("t = mul a 1; tick t; out a", basics) == "aliasing");
    CHECK(refusal<TestType>("t = mul a 1; tick a; out t", basics) == "aliasing");
    CHECK(rewritten<TestType>("t = mul a 1; u = g t; tick a; out u", basics) == "tick(a) out(g(a))");
    CHECK(rewritten<TestType>("t = flip a; u = flip t; tick u", basics) == "tick(a)");
}

ON_EACH_MODEL("a rule that declines half way changes nothing") {
    constexpr auto hesitant = rules(rule<"hesitant">(op<F>(a)).to([](const auto& m, auto& build) {
        build.template add<G>(m[a]);
        return build.decline("not today");
    }));
    CHECK(refusal<TestType>("t = f x; out t", hesitant) == "declined");
}

ON_EACH_MODEL("priority, then the larger pattern, decides between rules") {
    constexpr auto general = rule<"general">(op<Add>(a, b)).to(op<Sub>(a, b));
    CHECK(rewritten<TestType>("t = mul a b; v = add t c; out v", rules(general, fuse)) == "out(fma(a,b,c))");
    CHECK(rewritten<TestType>("t = mul a b; v = add t c; out v", rules(fuse, general.priority<1>())) ==
          "out(sub(mul(a,b),c))");
}

ON_EACH_MODEL("a later rewrite lifts an earlier refusal") {
    CHECK(rewritten<TestType>("t = mul a b; v = add t c; u = cat v t; out u", basics) == "out(fma(a,b,c))");
}

ON_EACH_MODEL("rules that feed each other end in an error that names them") {
    constexpr auto unfuse = rule<"unfuse">(op<Fma>(a, b, c)).to(op<Add>(op<Mul>(a, b), c));
    auto tree = parse<TestType>("s = f a; r = f s; t = mul r b; v = add t c; out v");
    CHECK(error_of(rewrite(tree, rules(twice, fuse, unfuse))).ends_with("these rules keep firing: 'fma', 'unfuse'"));
    ok(verify(tree));
}

TEST_CASE("a match stays in one block, and nested blocks are rewritten") {
    SymbolTree<Toy> tree;
    const Handle outside = ok(tree.add<F>(tree.add(In{{}, 'x'})));
    const BlockHandle body = ok(tree.add_block(tree.add<Loop>()));
    ok(tree.add_in(body, Out{}, tree.add_in(body, F{}, tree.add_in(body, F{}, outside))));
    const Report report = ok(rewrite(tree, basics, {.record = true}));
    CHECK(show(tree) == "out(g(f(x)))");
    CHECK(report.count("twice") == 1);
}

TEST_CASE("a new node keeps the notes of the nodes that it fuses") {
    SymbolTree<Toy> tree;
    const Handle inner = ok(tree.add<F>(tree.add<In>()));
    const Handle outer = ok(tree.add<F>(inner));
    const Handle out = ok(tree.add<Out>(outer));
    tree.annotate(inner.id).spans = {{1, 2}};
    tree.annotate(outer.id) = {.name = "y", .spans = {{0, 3}}, .attributes = {{"rank", std::int64_t{2}}}, .rule = ""};
    ok(rewrite(tree, basics));

    const Note& note = tree.note(ok(tree.input(out, 0)).id);
    CHECK((note.name == "y" && note.rule == "twice" && note.attributes.contains("rank")));
    CHECK(note.spans == std::vector<Span>{{0, 3}, {1, 2}});
    CHECK_FALSE(tree.contains(outer));
}

TEST_CASE("a chain that is fused node by node ends with all its spans, the last node's first") {
    std::string text = "v = g a";
    for (int link = 0; link < 99; ++link) text += "; v = f v";
    auto tree = parse<SymbolTree<Toy>>(text + "; out v");
    std::uint32_t place = 0;
    for (const NodeId node : all_nodes(tree)) tree.annotate(node).spans = {{place++, 999}};
    ok(rewrite(tree, rules(rule<"absorb">(op<F>(op<G>(a))).to(op<G>(a)))));

    std::vector<Span> spans = tree.note(tree.previous(tree.last(tree.body()))).spans;
    REQUIRE(spans.size() == 100);
    CHECK(spans.front().begin == 100);
    for (place = 1; place <= 100; ++place) CHECK(std::erase(spans, Span{place, 999}) == 1);
}

ON_EACH_MODEL("a matched parameter stays in the graph") {
    auto tree = parse<TestType>("t = sub a b; out t");
    ok(rewrite(tree, rules(rule<"drop">(op<Sub>(a, op<In>())).to(op<F>(a)))));
    CHECK(show(tree) == "out(f(a))");
    CHECK(tree.size() == 4);
}

TEST_CASE("a match does not follow a merge to what comes after it") {
    SymbolTree<Toy> tree;
    const Handle in = ok(tree.add<In>());
    const Handle phi = ok(tree.add<Phi>(in, in));
    const Handle user = ok(tree.add<G>(phi));
    ok(tree.set_operand(phi, 1, tree.add<F>(in)));
    const auto reason = [&](const auto& rule, Handle root) { return explain(tree, rule, root.id).value().reason; };
    CHECK(reason(rule<"round">(op<Phi>(a, op<F>(a))).to(a), phi) == Reason::place);
    constexpr auto early = rule<"early">(op<G>(op<Phi>(a, b))).to(op<Sub>(a, b));
    CHECK(reason(early, user) == Reason::place);
    CHECK(ok(rewrite(tree, rules(early))).total == 0);
    ok(tree.set_operand(phi, 1, in));
    CHECK(ok(rewrite(tree, rules(early))).total == 1);
}

TEST_CASE("a matched node goes with its blocks, unless the replacement needs a value of them") {
    SymbolTree<Toy> tree;
    const Handle in = ok(tree.add(In{{}, 'x'}));
    const Handle branch = ok(tree.add<Branch>(in));
    const Handle inner = ok(tree.add_in(tree.add_block(branch), Phi{}, in, branch));
    const Handle root = ok(tree.add<G>(branch));
    ok(tree.add<Out>(root));
    constexpr auto unwrap = rule<"unwrap">(op<G>(op<Branch>(a)));
    const auto needy = unwrap.to([&](const auto& /*match*/, auto& /*build*/) { return value_of(inner.id); });
    CHECK(explain(tree, needy, root.id).value().reason == Reason::escape);
    {
        const Transaction undone{tree};
        const Handle between = ok(tree.add_after(branch, F{}, branch));
        ok(tree.set_operand(root, 0, between));
        ok(tree.set_operand(inner, 1, between));
        CHECK(explain(tree, rule<"over">(op<G>(op<F>(op<Branch>(a)))).to(a), root.id).value().reason == Reason::escape);
    }
    ok(rewrite(tree, rules(unwrap.to(a))));
    CHECK(show(tree) == "out(x)");
}

TEST_CASE("a rule that loops at one place of a large tree is stopped early") {
    SymbolTree<Toy> tree;
    const Handle in = ok(tree.add<In>());
    ok(tree.add<Out>(tree.add<G>(in)));
    while (tree.size() < 20'000) ok(tree.add<In>());
    const auto grow = rules(rule<"grow">(op<G>(a)).to(op<G>(op<G>(a))));
    CHECK(error_of(rewrite(tree, grow, {.rewrites_per_node = 4})).ends_with("keep firing: 'grow'"));
    CHECK(tree.size() < 30'000);
}

ON_EACH_MODEL("overlapping matches are each rewritten once") {
    constexpr auto join = rules(rule<"join">(op<Cat>(a, b)).to(op<Sub>(a, b)));
    CHECK(rewritten<TestType>("t = cat a b; u = cat t c; out u", join) == "out(sub(sub(a,b),c))");
}

TEST_CASE("a rule can be guarded on an attribute that a fused node inherited") {
    auto tree = parse<SymbolTree<Toy>>("t = mul a b; v = add t c; out v");
    tree.annotate(tree.previous(tree.last(tree.body()))).attributes["hot"] = true;
    constexpr auto hot = rule<"hot">(op<Fma>(a, b, c))
                             .when([](const auto& m) { return m.tree().note(m.root()).attributes.contains("hot"); })
                             .to(op<Cat>(a, b, c));
    ok(rewrite(tree, rules(fuse, hot)));
    CHECK(show(tree) == "out(cat(a,b,c))");
}

TEST_CASE("a class that derives from a tree hears of every new node") {
    struct Listener : SymbolTree<Toy> {
        std::vector<std::string> heard;
        void inherit(NodeId /*heir*/, std::span<const NodeId> /*fused*/, std::string_view rule, bool /*gives_result*/) {
            heard.emplace_back(rule);
        }
    };
    auto tree = parse<Listener>("t = f a; u = f t; out u");
    ok(rewrite(tree, rules(twice)));
    CHECK(tree.heard == std::vector<std::string>{"twice"});
}

TEST_CASE("a rulebook chooses rules by name") {
    const Rulebook<SymbolTree<Toy>> all = basics;
    CHECK(rewritten("t = f x; u = f t; v = mul u 1; out v", ok(all.select(std::vector<std::string>{"twice"}))) ==
          "out(mul(g(x),1))");
    CHECK(error_of(all.select(std::vector<std::string>{"twi"})) == "no rule or pack is called 'twi'");
}
