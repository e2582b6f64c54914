// Seeded random calls, right and wrong, on trees with nested blocks, merges and transactions.

#include <fixtures/toy.hpp>
#include <random>

using namespace toy;
using namespace graft::captures;
using ToyTree = SymbolTree<Toy>;

namespace {
constexpr auto awkward =
    rules(rule<"twice">(op<F>(op<F>(a))).to(op<G>(a)), rule<"siblings">(roots(op<F>(x), op<G>(x))).to(op<Split>(x)),
          rule<"both">(roots(op<Phi>(op<F>(a).as(t), b), t)).to(op<Fused>(a, b).with(Fused{{}, 2})),
          rule<"same">(op<Phi>(a, keep(op<G>(b)))).to(b), rule<"past">(op<F>(op<Phi>(a, b))).to(op<Sub>(a, b)),
          rule<"owner">(op<Branch>(op<F>(a))).to(a), rule<"owned">(op<G>(keep(op<Branch>(a)))).to(op<Cat>(a)),
          rule<"owners">(roots(op<Branch>(x), op<Split>(x))).to(op<Fused>(x).with(Fused{{}, 3})),
          rule<"over">(op<G>(op<F>(op<Branch>(a)))).to(op<Cat>(a)),
          rule<"outline">(op<G>(op<Split>(a))).to(outline<Fused, Argument, Out>));
}  // namespace

TEST_CASE("no sequence of calls breaks a tree") {
    Report fired;
    std::size_t accepted = 0;
    for (std::uint32_t seed = 0; seed < 150; ++seed) {
        INFO(seed);
        std::mt19937 random{seed};
        ToyTree tree;
        std::vector<Handle> nodes{Handle{}};
        std::vector<BlockHandle> blocks{tree.handle(tree.body())};
        std::optional<Transaction<ToyTree>> transaction;
        const auto any = [&](const auto& all) {
            return all[all.size() - 1 - (random() % std::min<std::size_t>(all.size(), 24))];
        };
        const auto note = [](auto& all, const auto& made) { return made && (all.push_back(*made), true); };
        const auto call = [&]() -> bool {
            const Handle one = any(nodes);
            const Handle other = any(nodes);
            switch (random() % 16) {
                case 0: return note(nodes, tree.add_in(any(blocks), In{}));
                case 1: return note(nodes, tree.add_in(any(blocks), F{}, one));
                case 2: return note(nodes, tree.add_after(one, F{}, other));
                case 3: return note(nodes, tree.add_before(one, Split{}, other));
                case 4: return note(nodes, tree.add_in(any(blocks), Phi{}, one, other));
                case 5: return note(nodes, tree.add_in(any(blocks), Loop{}));
                case 6: return note(nodes, tree.add_in(any(blocks), Branch{}, one));
                case 7: return note(blocks, tree.add_block(one));
                case 8: return note(nodes, tree.output(one, 1));
                case 9: return tree.set_operand(one, random() % 2, other).has_value();
                case 10: return tree.replace_uses(one, other).has_value();
                case 11: return tree.erase(one).has_value();
                case 12: return (fired.absorb(ok(rewrite(tree, passes(awkward, common_subexpressions)))), true);
                case 13: return note(nodes, tree.add_after(one, G{}, one));
                case 14: return note(nodes, tree.add_after(one, F{}, one));
                default: return transaction ? transaction.reset() : (void)transaction.emplace(tree), true;
            }
        };
        for (int step = 0; step < 300; ++step) {
            accepted += call() ? 1 : 0;
            ok(verify(tree));
        }
        ok(rewrite(tree, dead_code));
        ok(verify(tree));
    }
    CHECK(fired.counts.size() == 11);
    CHECK(accepted > 2000);
}
