#include <fixtures/toy.hpp>

using namespace toy;
using namespace graft::captures;

TEST_CASE("constants are exact, or within a stated tolerance") {
    constexpr auto exact = rules(rule<"zero">(op<Add>(x, constant(&Const::value, 0))).to(op<F>(x)));
    CHECK(rewritten("t = add 0 x; u = add t 1; out u", exact) == "out(add(f(x),1))");
    constexpr auto near = rules(rule<"near">(op<F>(constant(&Const::value, 4.9, {.absolute = 0.2}))).to(op<Const>()));
    CHECK(rewritten("t = f 5; u = f 4; out t u", near) == "out(0,f(4))");
}

TEST_CASE("alternatives and optional nodes") {
    constexpr auto unary = rules(rule<"unary">(op<Sub>(either(op<F>(x), op<G>(x)), x)).to(op<Flip>(x)));
    CHECK(rewritten("t = f a; u = sub t a; v = g b; w = sub v b; out u w", unary) == "out(flip(a),flip(b))");

    constexpr auto bias = [](auto inner) { return op<Add>(inner, b); };
    constexpr auto biased = rules(rule<"biased">(op<G>(maybe(bias, op<F>(x)))).to([](const auto& m, auto& build) {
        return m.has(b) ? build.template add<Cat>(m[x], *m.find(b)) : build.template add<Cat>(m[x]);
    }));
    CHECK(rewritten("t = f a; u = add c t; v = g u; s = f d; r = g s; out v r", biased) == "out(cat(a,c),cat(d))");
}

TEST_CASE("an associative chain matches in any grouping and order") {
    constexpr auto three = rules(rule<"three">(chain<Mul>(op<F>(a), op<G>(b), c)).to(op<Fma>(a, b, c)));
    for (const char* product : {"t = mul p q; u = mul t z", "t = mul z p; u = mul q t", "t = mul q z; u = mul t p"}) {
        CHECK(rewritten(concat("p = f x; q = g y; ", product, "; out u"), three) == "out(fma(x,y,z))");
    }
    constexpr auto ordered = rules(rule<"ordered">(chain<Sub>(op<F>(a), b, c)).to(op<Fma>(a, b, c)));
    CHECK(rewritten("p = f x; t = sub y z; u = sub p t; out u", ordered) == "out(fma(x,y,z))");
    CHECK(refusal("p = f x; t = sub y p; u = sub t z; out u", ordered) == "no match");
}

TEST_CASE("a pattern can look through nodes, and take a whole run of them") {
    constexpr auto past = rules(rule<"past">(op<G>(through<Flip>(op<F>(x)))).to(op<Cat>(x)));
    CHECK(rewritten("t = f a; u = flip t; v = flip u; w = g v; s = f b; r = g s; out w r", past) ==
          "out(cat(a),cat(b))");

    constexpr auto count = rules(rule<"count">(repeat<F, G>(x).as(t)).to([](const auto& m, auto& build) {
        return build.template add<Sub>(m[x], build.add(Const{{}, static_cast<int>(m[t].size())}));
    }));
    CHECK(rewritten("t = f a; u = g t; v = f u; out v", count) == "out(sub(a,3))");
    CHECK(rewritten("t = f a; u = g t; v = f u; out v t", count) == "out(sub(sub(a,1),2),sub(a,1))");
    CHECK(rewritten("t = f a; tick a; u = g t; v = f u; out v", count) == "tick(a) out(sub(sub(a,1),2))");

    std::string long_run = "v = f a";
    for (int link = 1; link < 5000; ++link) long_run += "; v = g v";
    CHECK(rewritten(long_run + "; out v", count) == "out(sub(a,5000))");
}

TEST_CASE("variadic operands") {
    constexpr auto flatten = rules(rule<"flatten">(op<Cat>(op<Cat>(rest(x)), rest(y))).to(op<Cat>(rest(x), rest(y))),
                                   rule<"last">(op<Out>(rest(x), op<F>(a))).to(op<Out>(a, rest(x))));
    CHECK(rewritten("t = cat a b; u = cat t c; v = cat u; w = f d; out v w", flatten) == "out(d,cat(a,b,c))");
}

TEST_CASE("a shared node is one node, and each of its results can be named") {
    constexpr auto diamond = rules(rule<"diamond">(op<Sub>(op<F>(x).as(t), op<G>(t))).to(op<Flip>(x)));
    CHECK(rewritten("t = f a; u = g t; v = sub t u; out v", diamond) == "out(flip(a))");
    CHECK(refusal("t = f a; s = f a; u = g s; v = sub t u; out v", diamond) == "no match");

    constexpr auto halves = op<Split>(x).as(t);
    constexpr auto rejoin = rules(rule<"rejoin">(op<Cat>(halves, halves.result<1>())).to(op<F>(x)));
    CHECK(rewritten("l,r = split a; v = cat l r; out v", rejoin) == "out(f(a))");
    CHECK(refusal("l,r = split a; v = cat r l; out v", rejoin) == "no match");
}

TEST_CASE("an intermediate is kept on request") {
    constexpr auto greedy = rules(rule<"greedy">(op<Add>(keep(op<Mul>(a, b)), c)).to(op<Fma>(a, b, c)));
    CHECK(rewritten("t = mul a b; v = add t c; out v t", greedy) == "out(fma(a,b,c),mul(a,b))");
    CHECK(rewritten("t = mul a b; v = add t c; out v", greedy) == "out(fma(a,b,c))");
    CHECK(refusal("t = mul a b; tick a; v = add t c; out v t", greedy) == "effect");
}

TEST_CASE("a replacement can wrap its root") {
    constexpr auto wrap = rules(rule<"wrap">(keep(op<F>(x).as(t))).to(op<G>(t)));
    auto tree = parse<SymbolTree<Toy>>("t = f a; out t t");
    ok(rewrite(tree, wrap, {.single_pass = true}));
    CHECK(show(tree) == "out(g(f(a)),g(f(a)))");

    constexpr auto endless = rules(rule<"identity">(op<F>(x)).to(op<Flip>(op<F>(x))));
    CHECK(error_of(rewrite(tree, endless)).ends_with("these rules keep firing: 'identity'"));
    ok(verify(tree));
}

TEST_CASE("a producer and its consumer are both replaced") {
    constexpr auto both =
        rules(rule<"both">(roots(op<Add>(op<Mul>(a, b).as(t), c), t)).to(op<Fused>(a, b, c).with(Fused{{}, 2})));
    CHECK(rewritten("t = mul a b; v = add t c; out t v", both) == "out(fused(a,b,c)#1,fused(a,b,c))");
    CHECK(rewritten("t = mul a b; u = g t; c = f a; v = add t c; out u v", both) ==
          "out(g(fused(a,b,f(a))#1),fused(a,b,f(a)))");
    CHECK(refusal("t = mul a b; c = g t; v = add t c; out v", both) == "cycle");
    CHECK(refusal("t = mul a b; u = g t; c = tick a; v = add t c; out u v", both) == "place");
    CHECK(refusal("t = mul a b; u = g t; tick a; v = add t a; out u v", both) == "effect");
}

TEST_CASE("siblings are fused, in program order") {
    constexpr auto three = rules(
        rule<"three">(roots(op<Sub>(x, a), op<Sub>(x, b), op<Sub>(x, c))).to(op<Fused>(x, a, b, c).with(Fused{{}, 3})));
    CHECK(rewritten("q = sub x a; k = sub x b; o = sub y b; v = sub x c; out q k v o", three) ==
          "out(fused(x,a,b,c),fused(x,a,b,c)#1,fused(x,a,b,c)#2,sub(y,b))");
    CHECK(refusal("q = sub x a; k = sub x q; v = sub x k; out v", three) == "escape");

    constexpr auto swap = rules(rule<"swap">(roots(op<F>(x), op<G>(x))).to(roots(op<Flip>(x), op<Cat>(x))));
    CHECK(rewritten("u = g a; t = f a; out t u", swap) == "out(flip(a),cat(a))");
}

TEST_CASE("a sibling is found however many users the shared value has, and however far it is") {
    constexpr auto pair = rules(rule<"pair">(roots(op<F>(x), op<G>(through<Flip>(x)))).to(op<Split>(x)));
    std::string crowd;
    for (int user = 0; user < 500; ++user) crowd += "cat a; ";
    const std::string flips = "u = flip a; u = flip u; u = flip u; ";
    for (const std::string& text : {concat("t = f a; ", crowd, "u = g a"), concat("u = g a; ", crowd, "t = f a"),
                                    concat("t = f a; ", crowd, flips, "u = g u")}) {
        CHECK(rewritten(text + "; out t u", pair).ends_with("out(split(a),split(a)#1)"));
    }
}

TEST_CASE("a search that is cut short says so") {
    const auto last_refusal = [](const std::string& text, const auto& rules) {
        auto tree = parse<SymbolTree<Toy>>(text);
        const Report report = ok(rewrite(tree, rules, {.record = true}));
        REQUIRE_FALSE(report.refusals.empty());
        return report.refusals.back().message;
    };
    std::string copies = "v = f a";
    for (int count = 0; count < max_copies; ++count) copies += "; v = copy v";
    constexpr auto past = rules(rule<"past">(op<G>(op<F>(x))).to(op<Cat>(x)));
    CHECK(rewritten(copies + "; v = g v; out v", past) == "out(cat(a))");
    CHECK(last_refusal(copies + "; v = copy v; g v", past) ==
          "a pattern does not look through this many copies in a row");

    using Any = AnyPattern<SymbolTree<Toy>>;
    Any product = Slot{0};
    for (int depth = 0; depth < 5; ++depth) product = Any::op(Toy::id<Mul>, {product, product});
    CHECK(last_refusal("v = mul a a; v = mul v v; v = mul v v; v = mul v v; v = mul v v; sub v b",
                       rules(rule<"orders">(op<Sub>(product, op<F>(x))).to(x))) ==
          "the pattern fits in too many ways; not all were tried");

    std::string crowd;
    for (int user = 0; user < 1100; ++user) crowd += "f a; ";
    CHECK(last_refusal(crowd, rules(rule<"pair">(roots(op<F>(x), op<G>(x))).to(op<Split>(x)))) ==
          "too many nodes could be a further root; not all were tried");
}

TEST_CASE("a match can be outlined into a node that owns it") {
    constexpr auto group =
        rules(rule<"group">(roots(op<Add>(op<Mul>(a, b).as(t), c), t)).to(outline<Fused, Argument, Out>));
    CHECK(rewritten("t = mul a a; v = add t c; out v t", group) ==
          "out(add(mul(_,_),_),mul(_,_)) out(fused(a,c),fused(a,c)#1)");
}

TEST_CASE("a pattern that is built at run time goes through the same checks") {
    using T = SymbolTree<Toy>;
    using Any = AnyPattern<T>;
    const Any product = Any::op(Toy::id<Mul>, {Slot{0}, Slot{1}});
    const auto fma = [](const Match<T>& m, Edit<T>& build) {
        return build.add<Fma>(m[Slot{0}], m[Slot{1}], m[Slot{0}]);
    };
    const Rulebook<T> book{{RuntimeRule<T>{"fma", Any::op(Toy::id<Add>, {product, Slot{0}}), fma}.entry()}};
    CHECK(rewritten("t = mul b a; v = add a t; out v", book) == "out(fma(a,b,a))");
    CHECK(refusal("t = mul a b; v = add t a; out v t", book) == "escape");

    const auto mixed = rules(rule<"mixed">(op<Sub>(product.as(Slot{2}), x)).to([](const auto& m, auto& build) {
        return build.template add<Cat>(m[Slot{1}], m[x]);
    }));
    CHECK(rewritten("t = mul a b; v = sub t c; out v", mixed) == "out(cat(b,c))");
}

TEST_CASE("matches can be found without rewriting") {
    auto tree = parse<SymbolTree<Toy>>("t = f 1; u = f 2; v = g 3; out t u v");
    std::vector<int> values;
    for (const auto match : find(tree, op<F>(op<Const>().as(k)))) values.push_back(match[k].value);
    CHECK(values == std::vector{1, 2});
}
