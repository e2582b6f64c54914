// Seeded random graphs with writes, views and copies, checked against a brute-force matcher and an interpreter.

#include <fixtures/pointer_tree.hpp>
#include <fixtures/toy.hpp>
#include <random>
#include <set>

using namespace toy;
using namespace graft::captures;
using ToyTree = SymbolTree<Toy>;

namespace {

std::string random_program(std::uint32_t seed) {
    std::mt19937 random{seed};
    std::vector<std::string> names{"a", "b", "1"};
    // Mostly the latest values, so that patterns form.
    const auto pick = [&] { return names[names.size() - 1 - (random() % (random() % 4 == 0 ? names.size() : 2))]; };
    const std::vector<std::string> kinds = {"add", "add", "mul",  "mul",  "sub",  "f",
                                            "f",   "g",   "flip", "flip", "copy", seed % 2 == 0 ? "tick" : "f"};
    std::string text;
    for (std::size_t count = 3 + (random() % 14); count > 0; --count) {
        const std::string& kind = kinds[random() % kinds.size()];
        text += concat('v', names.size(), " = ", kind, ' ', pick());
        if (kind == "add" || kind == "mul" || kind == "sub") text += concat(' ', random() % 6 == 0 ? "1" : pick());
        text += "; ";
        // A constant is no storage, so nothing may write to it or to a view of it.
        if (text.ends_with("tick 1; ") || text.ends_with("flip 1; ") || text.ends_with("copy 1; "))
            text.replace(text.size() - 3, 1, "a");
        names.push_back(concat('v', names.size()));
    }
    return concat(text, "out ", names.back(), ' ', pick());
}

/// What each tick and the output saw. Values are cells: a flip or a copy shares its operand's, and a tick changes it.
template <class T>
std::vector<std::uint64_t> interpret(const T& tree) {
    struct View {
        std::size_t cell;
        bool negated;
    };
    std::vector<std::uint64_t> cells;
    std::vector<std::uint64_t> seen;
    std::map<typename T::Value, View> views;
    for (const auto node : all_nodes(tree)) {
        const auto view = [&](std::size_t index) { return views.at(tree.operand(node, index)); };
        const auto in = [&](std::size_t index) {
            return view(index).negated ? -cells[view(index).cell] : cells[view(index).cell];
        };
        const auto fresh = [&](std::uint64_t value, std::size_t result = 0) {
            views[tree.result(node, result)] = {cells.size(), false};
            cells.push_back(value);
        };
        switch (tree.kind(node)) {
            case Toy::id<In>: fresh(static_cast<std::uint64_t>(tree.template fields<In>(node).name) * 7919); break;
            case Toy::id<Const>: fresh(tree.template fields<Const>(node).value); break;
            case Toy::id<Add>: fresh(in(0) + in(1)); break;
            case Toy::id<Sub>: fresh(in(0) - in(1)); break;
            case Toy::id<Mul>: fresh(in(0) * in(1)); break;
            case Toy::id<Fma>: fresh((in(0) * in(1)) + in(2)); break;
            case Toy::id<F>: fresh(in(0) + 3); break;
            case Toy::id<G>: fresh(in(0) + 6); break;
            case Toy::id<Split>: fresh(in(0) + 3), fresh(in(0) + 6, 1); break;
            case Toy::id<Fused>: fresh(in(0) - in(1) + 3), fresh(in(0) - in(1), 1); break;
            case Toy::id<Flip>: views[tree.result(node, 0)] = {view(0).cell, !view(0).negated}; break;
            case Toy::id<Copy>: views[tree.result(node, 0)] = view(0); break;
            case Toy::id<Tick>:
                fresh(seen.emplace_back(in(0)));
                cells[view(0).cell] += 1000;
                break;
            default:
                for (std::size_t index = 0; index < tree.operand_count(node); ++index) seen.push_back(in(index));
        }
    }
    return seen;
}

constexpr auto one = constant(&Const::value, 1);
constexpr auto sound = rules(
    rule<"fma">(op<Add>(op<Mul>(a, b), c)).to(op<Fma>(a, b, c)), rule<"twice">(op<F>(op<F>(a))).to(op<G>(a)),
    rule<"one">(op<Mul>(a, one)).to(a), rule<"unflip">(op<Flip>(op<Flip>(a))).to(a),
    rule<"cancel">(op<Sub>(op<Add>(a, b), b)).to(a), rule<"minus">(op<Add>(a, keep(op<Flip>(b)))).to(op<Sub>(a, b)),
    rule<"siblings">(roots(op<F>(x), op<G>(x))).to(op<Split>(x)),
    rule<"pair">(roots(op<F>(op<Sub>(a, b).as(t)), t)).to(op<Fused>(a, b).with(Fused{{}, 2})));

/// A pattern as plain data: a kind and its operands, or a capture's number.
struct Term {
    KindId kind;
    std::vector<Term> operands;
    std::size_t capture = 0;
};
using Assignment = std::array<ValueId, 3>;

Term random_term(std::mt19937& random, int depth, bool is_root) {
    if (!is_root && (depth == 0 || random() % 2 == 0)) return {Toy::foreign, {}, random() % 3};
    Term term{std::array{Toy::id<Add>, Toy::id<Mul>, Toy::id<Sub>, Toy::id<F>}[random() % 4], {}};
    while (term.operands.size() < Toy::infos[term.kind].operands)
        term.operands.push_back(random_term(random, depth - 1, false));
    return term;
}

AnyPattern<ToyTree> pattern_of(const Term& term) {
    if (term.kind == Toy::foreign) return Slot{term.capture};
    std::vector<AnyPattern<ToyTree>> inputs;
    inputs.reserve(term.operands.size());
    for (const Term& operand : term.operands) inputs.push_back(pattern_of(operand));
    return AnyPattern<ToyTree>::op(term.kind, inputs);
}

/// With the captures fixed there is nothing to undo, so this is the plain meaning of a pattern.
bool holds(const ToyTree& tree, const Term& term, ValueId value, const Assignment& captured) {
    value = original(tree, value);
    if (term.kind == Toy::foreign) return value == captured[term.capture];
    const NodeId node = tree.producer(value);
    const auto in_order = [&](std::size_t swap) {
        for (std::size_t index = 0; index < term.operands.size(); ++index) {
            if (!holds(tree, term.operands[index], tree.operand(node, index ^ swap), captured)) return false;
        }
        return true;
    };
    return tree.kind(node) == term.kind && (in_order(0) || (Toy::infos[term.kind].commutative && in_order(1)));
}

std::set<NodeId> brute_force(const ToyTree& tree, const Term& term) {
    std::set<NodeId> roots;
    std::vector<ValueId> values;
    for (const NodeId node : all_nodes(tree)) values.push_back(value_of(node));
    for (const NodeId node : all_nodes(tree)) {
        const std::size_t count = tree.kind(node) == term.kind ? values.size() : 0;
        for (std::size_t code = 0; code < count * count * count && !roots.contains(node); ++code) {
            if (holds(tree, term, value_of(node),
                      {values[code % count], values[code / count % count], values[code / count / count]}))
                roots.insert(node);
        }
    }
    return roots;
}

std::set<NodeId> found(ToyTree& tree, const auto& pattern) {
    std::set<NodeId> roots;
    for (const auto match : find(tree, pattern)) roots.insert(match.root());
    return roots;
}

}  // namespace

TEMPLATE_TEST_CASE("rewriting keeps values and effects, and ends at a fixpoint", "", ToyTree, PointerTree<Toy>) {
    Report all;
    for (std::uint32_t seed = 0; seed < 1500; ++seed) {
        const std::string program = random_program(seed);
        INFO(program);
        auto tree = parse<TestType>(program);
        auto checked = parse<TestType>(program);
        const auto before = interpret(tree);
        all.absorb(ok(rewrite(tree, sound)));
        REQUIRE(interpret(tree) == before);
        REQUIRE(ok(rewrite(tree, sound)).total == 0);
        // The checking mode takes no shortcuts.
        ok(rewrite(checked, sound, {.verify_each = true}));
        REQUIRE(show(checked) == show(tree));
        all.absorb(ok(rewrite(tree, passes(common_subexpressions, dead_code))));
        ok(verify(tree));
        REQUIRE(interpret(tree) == before);
    }
    CHECK(all.counts.size() == 10);
}

TEST_CASE("the matcher and the dispatch agree with a brute-force search") {
    std::size_t matches = 0;
    for (std::uint32_t seed = 0; seed < 150; ++seed) {
        auto tree = parse<ToyTree>(random_program(seed));
        std::mt19937 random{seed};
        std::vector<Rulebook<ToyTree>::Entry> entries;
        std::vector<std::set<NodeId>> expected;
        std::vector<std::set<NodeId>> tried(20);
        for (std::set<NodeId>& roots : tried) {
            const Term term = random_term(random, 3, true);
            if (expected.size() < 3) REQUIRE(found(tree, pattern_of(term)) == brute_force(tree, term));
            matches += expected.emplace_back(found(tree, pattern_of(term))).size();
            const auto note = [&roots](const Match<ToyTree>& m) { return roots.insert(m.root()), false; };
            entries.push_back(RuntimeRule<ToyTree>{"probe", pattern_of(term), {}, note}.entry());
        }
        ok(rewrite(tree, Rulebook<ToyTree>{entries}));
        REQUIRE(tried == expected);

        const Term product{Toy::id<Mul>, {{Toy::foreign, {}, 0}, {Toy::foreign, {}, 1}}};
        REQUIRE(found(tree, op<Add>(op<Mul>(x, y), x)) ==
                brute_force(tree, {Toy::id<Add>, {product, {Toy::foreign, {}, 0}}}));
    }
    CHECK(matches > 500);
}
