#include <fixtures/toy.hpp>
#include <graft/tree/views.hpp>
#include <random>
#include <range/v3/range/conversion.hpp>

using namespace toy;
using ToyTree = SymbolTree<Toy>;
static_assert(Tree<ToyTree>);

TEST_CASE("nodes know their operands, users and fields") {
    ToyTree tree;
    const Handle x = ok(tree.add(In{{}, 'x'}));
    const Handle square = ok(tree.add<Mul>(x, x));
    ok(tree.add<Out>(tree.add<F>(square), tree.add(Label{{}, "a text too long to lie inside its node"})));

    CHECK(show(tree) == "out(f(mul(x,x)),label())");
    CHECK(ok(tree.get<In>(x)).name == 'x');
    CHECK(ok(tree.input(square, 1)) == x);
    CHECK(ranges::to_vector(views::users(tree, value_of(x.id))) == std::vector{square.id, square.id});
    CHECK(ranges::to_vector(views::operands(tree, square.id)) == std::vector{value_of(x.id), value_of(x.id)});
    CHECK(ranges::to_vector(views::nodes_of<In, Mul>(tree)) == std::vector{x.id, square.id});
    CHECK(tree.fields<Label>(*views::nodes_of<Label>(tree).begin()).text == "a text too long to lie inside its node");
}

TEST_CASE("a stale or foreign handle is an error") {
    ToyTree tree;
    ToyTree other;
    const Handle x = ok(tree.add<In>());
    ok(other.add<In>());
    CHECK(error_of(other.add<F>(x)) == "the node was erased, or is of another tree");

    const Handle first = ok(tree.add<F>(x));
    ok(tree.erase(first));
    for (int reuse = 0; reuse < 1000; ++reuse) {
        const Handle again = ok(tree.add<G>(x));
        REQUIRE_FALSE(tree.contains(first));
        ok(tree.erase(again));
    }
    CHECK(error_of(tree.add<Out>(tree.add<F>(first))) == "the node was erased, or is of another tree");
    CHECK(error_of(tree.erase(first)) == "the node was erased, or is of another tree");
    CHECK(tree.size() == 1);
}

TEST_CASE("an edit that would break the tree is refused") {
    ToyTree tree;
    const Handle x = ok(tree.add(In{{}, 'x'}));
    const Handle f = ok(tree.add<F>(x));
    const Handle g = ok(tree.add<G>(f));
    const Handle out = ok(tree.add<Out>(g));

    CHECK(error_of(tree.erase(f)) == "'f' is still used by 'g'");
    CHECK(error_of(tree.set_operand(f, 0, g)) == "'g' comes after its user");
    CHECK(error_of(tree.set_operand(f, 0, f)) == "'f' comes after its user");
    CHECK(error_of(tree.set_operand(f, 1, x)) == "'f' has no operand 1");
    CHECK(error_of(tree.add_before(f, F{}, g)) == "'g' comes after its user");
    CHECK(error_of(tree.add<F>(out)) == "'out' has no result");
    CHECK(error_of(tree.get<Const>(f)) == "'f' is not a 'const'");
    CHECK(error_of(tree.add_block(f)) == "'f' cannot own blocks");
    CHECK(show(tree) == "out(g(f(x)))");
}

TEST_CASE("a value that replaces its own operand keeps it") {
    ToyTree tree;
    const Handle t = ok(tree.add<F>(tree.add(In{{}, 'x'})));
    ok(tree.add<Out>(t, t));
    ok(tree.replace_uses(t, tree.add_after(t, G{}, t)));
    CHECK(show(tree) == "out(g(f(x)),g(f(x)))");
}

TEST_CASE("each result of a node has its own users") {
    ToyTree tree;
    const Handle halves = ok(tree.add<Split>(tree.add<In>()));
    const Handle second = ok(tree.output(halves, 1));
    const Handle user = ok(tree.add<F>(second));
    CHECK(ok(tree.node(second)) == halves.id);
    CHECK_FALSE(is_used(tree, tree.result(halves.id, 0)));
    CHECK(error_of(tree.erase(halves)) == "'split' is still used by 'f'");
    ok(tree.erase(user));
    ok(tree.erase(halves));
    CHECK_FALSE(tree.contains(second));
}

TEST_CASE("blocks nest, scope their values and pass on their effects") {
    ToyTree tree;
    const Handle x = ok(tree.add<In>());
    const Handle loop = ok(tree.add<Loop>());
    const BlockHandle body = ok(tree.add_block(loop));
    const Handle late = ok(tree.add<F>(x));
    CHECK_FALSE(has(tree.effects(loop.id), Effects::writes));
    const Handle tick = ok(tree.add_in(body, Tick{}, x));

    CHECK(has(tree.effects(loop.id), Effects::writes));
    CHECK(ranges::to_vector(views::nodes(tree)) == std::vector{x.id, loop.id, tick.id, late.id});
    CHECK((tree.before(loop.id, tick.id) && tree.before(tick.id, late.id) && !tree.before(tick.id, loop.id)));
    CHECK(error_of(tree.add<F>(tick)) == "'tick' is in a block that its user cannot see");
    CHECK(error_of(tree.add_in(body, F{}, late)) == "'f' comes after its user");

    ok(tree.erase(loop));
    CHECK_FALSE(tree.contains(tick));
    CHECK(error_of(tree.add_in(body, F{}, x)) == "the block was erased, or is of another tree");
    CHECK(tree.size() == 2);
    ok(verify(tree));
}

TEST_CASE("verify finds what unchecked edits broke") {
    auto tree = parse<ToyTree>("t = f x; u = g t; out u");
    const NodeId f = *views::nodes_of<F>(tree).begin();
    unchecked(tree).set_operand(f, 0, value_of(tree.next(f)));
    CHECK(error_of(verify(tree)) == "invalid tree: 'f' comes before its operand 0");

    ToyTree nested;
    const Handle x = ok(nested.add<In>());
    const Handle branch = ok(nested.add<Branch>(x));
    const Handle visible = ok(nested.add_in(nested.add_block(branch), G{}, x));
    const Handle loop = ok(nested.add<Loop>());
    const Handle hidden = ok(nested.add_in(nested.add_block(loop), G{}, visible));
    const Handle beside = ok(nested.add_in(nested.add_block(loop), F{}, visible));
    for (const Handle user : {beside, ok(nested.add<F>(visible))}) {
        ok(verify(nested));
        ToyTree broken = nested;
        unchecked(broken).set_operand(user.id, 0, value_of(hidden.id));
        CHECK(error_of(verify(broken)) == "invalid tree: 'f' is outside the block of its operand 0");
    }
}

TEST_CASE("order and the next writer agree with a walk, under edits") {
    ToyTree tree;
    const Handle x = ok(tree.add<In>());
    std::vector<Handle> order{x};
    std::mt19937 random{7};
    for (int step = 0; step < 4000; ++step) {
        // Crowding one spot uses up its labels.
        const std::size_t at = step % 4 == 0 ? random() % order.size() : std::min<std::size_t>(3, order.size() - 1);
        const auto place = order.begin() + static_cast<std::ptrdiff_t>(at);
        if (step % 7 == 0 && at > 0) {
            ok(tree.erase(*place));
            order.erase(place);
        } else {
            order.insert(place + 1,
                         ok(random() % 40 == 0 ? tree.add_after(*place, Tick{}, x) : tree.add_after(*place, F{}, x)));
        }
        const std::size_t a = random() % order.size();
        const std::size_t b = random() % order.size();
        REQUIRE(tree.before(order[a].id, order[b].id) == (a < b));
        NodeId writer;
        for (std::size_t between = b; between > a + 1; --between) {
            if (is<Tick>(tree, order[between - 1].id)) writer = order[between - 1].id;
        }
        if (a < b) REQUIRE(tree.next_writer(order[a].id, order[b].id) == writer);
    }
}

TEST_CASE("order and scope across blocks agree with a walk, under moves") {
    ToyTree tree;
    std::vector<BlockHandle> blocks{tree.handle(tree.body())};
    std::mt19937 random{3};
    for (int step = 0; step < 150; ++step) {
        const BlockHandle block = step % 8 == 0 ? blocks[random() % blocks.size()] : blocks.back();
        const Handle owner =
            ok(random() % 2 == 0 ? tree.add_in(block, Loop{}) : tree.add_in(block, Branch{}, tree.add_in(block, In{})));
        for (auto count = 1 + (random() % 2); count > 0; --count) blocks.push_back(ok(tree.add_block(owner)));
    }
    const auto around = [&](NodeId node) { return tree.owner(tree.block_of(node)); };
    for (int round = 0; round < 20; ++round) {
        const std::vector<Handle> order = tree.nodes();
        for (int pair = 0; pair < 100; ++pair) {
            const std::size_t a = random() % order.size();
            const std::size_t b = random() % order.size();
            REQUIRE(tree.before(order[a].id, order[b].id) == (a < b));

            NodeId seen_as = order[a].id;
            while (is<Branch>(tree, around(seen_as))) seen_as = around(seen_as);
            bool is_inside = false;
            bool sees = false;
            for (NodeId node = order[b].id; node; node = around(node)) {
                is_inside |= node == order[a].id;
                sees |= tree.block_of(node) == tree.block_of(seen_as);
            }
            REQUIRE(is_within(tree, order[b].id, order[a].id) == is_inside);
            REQUIRE(is_in_scope(tree, order[a].id, tree.block_of(order[b].id)) == sees);
        }
        const NodeId moved = order[random() % order.size()].id;
        const NodeId target = order[random() % order.size()].id;
        if (!is_within(tree, target, moved)) unchecked(tree).move(moved, target);
    }
}
