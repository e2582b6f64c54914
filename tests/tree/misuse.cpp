// Each misuse of a SymbolTree is an error, and leaves the tree as it was.

#include <fixtures/toy.hpp>
#include <graft/tree/views.hpp>

using namespace toy;
using namespace graft::captures;
using ToyTree = SymbolTree<Toy>;

namespace {

constexpr std::string_view stale = "the node was erased, or is of another tree";
constexpr std::string_view frozen =
    "the tree cannot be edited during a rewrite, or while a search or a view of it exists";
constexpr auto twice = rules(rule<"twice">(op<F>(op<F>(a))).to(op<G>(a)));

struct Sample {
    ToyTree tree;
    Handle in = ok(tree.add(In{{}, 'x'}));
    Handle loop = ok(tree.add<Loop>());
    BlockHandle body = ok(tree.add_block(loop));
    Handle f = ok(tree.add<F>(in));
    Handle out = ok(tree.add<Out>(f));

    /// The message of each edit, with `node` in each place that takes one.
    std::vector<std::string> edits_with(Handle node) {
        return {error_of(tree.add<F>(node)),
                error_of(tree.add(Cat{}, std::array{in, node})),
                error_of(tree.add_in(body, F{}, node)),
                error_of(tree.add_before(node, F{}, in)),
                error_of(tree.add_before(out, F{}, node)),
                error_of(tree.add_after(node, F{}, in)),
                error_of(tree.add_block(node)),
                error_of(tree.set(node, F{})),
                error_of(tree.set_operand(node, 0, in)),
                error_of(tree.set_operand(out, 0, node)),
                error_of(tree.replace_uses(node, in)),
                error_of(tree.replace_uses(f, node)),
                error_of(tree.erase(node))};
    }

    void check_refuses(Handle node) {
        for (const std::string& message : edits_with(node)) CHECK(message == stale);
        for (const std::string& message :
             {error_of(tree.node(node)), error_of(tree.get<F>(node)), error_of(tree.input(node, 0)),
              error_of(tree.output(node, 0)), error_of(tree.users_of(node))})
            CHECK(message == stale);
        CHECK(show(tree) == "out(f(x))");
    }

    void check_frozen() {
        for (const std::string& message : edits_with(f)) CHECK(message == frozen);
        CHECK(error_of(tree.add<In>()) == frozen);
        CHECK(error_of(rewrite(tree, twice)) == frozen);
        CHECK(error_of(rewrite(tree, dead_code)) == frozen);
    }
};

template <class T>
concept ErasesBareIds = requires(T& tree) { tree.erase(NodeId{}); };
template <class T>
concept InsertsBareIds = requires(T& tree) { tree.insert(NodeId{}, In{}, {}); };
static_assert(!ErasesBareIds<ToyTree> && !InsertsBareIds<ToyTree> && ErasesBareIds<Graph<Toy>> &&
              InsertsBareIds<Graph<Toy>>);

}  // namespace

TEST_CASE_METHOD(Sample, "every member refuses a handle that is not of a node of this tree") {
    check_refuses({});
    check_refuses({NodeId{1'000'000}, f.stamp});
    check_refuses(tree.handle(NodeId{1'000'000}));
    check_refuses(Sample{}.f);
    check_refuses(ToyTree{tree}.handle(f.id));

    const Handle halves = ok(tree.add<Split>(in));
    const Handle second = ok(tree.output(halves, 1));
    ok(tree.erase(halves));
    for (const Handle each : {halves, second, tree.handle(halves.id), tree.handle(value_of(second.id))})
        check_refuses(each);
    ok(tree.add<In>());
    ok(tree.add<In>());
    check_refuses(halves);
    check_refuses(second);
}

TEST_CASE_METHOD(Sample, "a block of another tree, a wrong index and a wrong count are errors") {
    for (const BlockHandle block : {BlockHandle{}, Sample{}.body, tree.handle(BlockId{99})})
        CHECK(error_of(tree.add_in(block, F{}, in)) == "the block was erased, or is of another tree");
    CHECK(error_of(tree.input(f, SIZE_MAX)) == concat("'f' has no operand ", SIZE_MAX));
    CHECK(error_of(tree.output(f, 1)) == "'f' has no result 1");
    CHECK(error_of(tree.add(F{}, std::vector{in, in})) == "'f' does not take 2 operands");
    CHECK(error_of(tree.add(Fused{{}, UINT32_MAX})) == "'fused' cannot have 4294967295 results");
    CHECK(error_of(tree.set(tree.add<Fused>(), Fused{{}, 2})) == "'fused' cannot change its number of results");
}

TEST_CASE_METHOD(Sample, "a copy has the same ids but its own handles, and a move takes the handles along") {
    ToyTree copy = tree;
    CHECK_FALSE(copy.contains(f));
    ok(copy.erase(copy.handle(out.id)));
    CHECK(show(copy) == "f(x)");

    copy = std::move(tree);
    CHECK(copy.contains(f));
    // NOLINTNEXTLINE(bugprone-use-after-move)
    CHECK((tree.size() == 0 && !tree.contains(f)));
    ok(tree.add<Out>(tree.add<F>(tree.add<F>(tree.add(In{{}, 'y'})))));
    CHECK(ok(rewrite(tree, twice)).total == 1);
    CHECK(show(tree) == "out(g(y))");
    CHECK_FALSE(tree.contains(in));
}

TEST_CASE_METHOD(Sample, "a tree cannot be edited while it is searched or viewed") {
    int visits = 0;
    for ([[maybe_unused]] const auto match : find(tree, op<F>(x))) check_frozen(), ++visits;
    for ([[maybe_unused]] const NodeId node : views::nodes_of<F>(tree)) check_frozen(), ++visits;
    for ([[maybe_unused]] const NodeId node : views::users(tree, value_of(in.id))) check_frozen(), ++visits;
    for ([[maybe_unused]] const ValueId value : views::operands(tree, f.id)) check_frozen(), ++visits;
    CHECK(visits == 4);

    ok(tree.add_in(body, F{}, in));
    std::size_t erased = 0;
    for (const Handle node : tree.nodes()) erased += tree.erase(node) ? 1 : 0;
    CHECK(erased == 2);
    CHECK(show(tree) == "f(x)");
}

TEST_CASE_METHOD(Sample, "a rule's callback cannot edit the tree") {
    const auto meddler =
        rule<"meddler">(op<F>(x))
            .when([&](const auto& /*match*/) { return check_frozen(), true; })
            .to([&](const auto& m, auto& build) { return check_frozen(), build.template add<G>(m[x]); });
    CHECK_FALSE(explain(tree, meddler, f.id));
    ok(rewrite(tree, rules(meddler)));
    CHECK(show(tree) == "out(g(x))");
    CHECK(explain(tree, meddler, f.id)->message == stale);
    CHECK(explain(tree, meddler, NodeId{1'000'000})->message == stale);
}

TEST_CASE_METHOD(Sample, "a replacement cannot use a value that is not there, or that it cannot see") {
    const Handle hidden = ok(tree.add_in(body, G{}, in));
    const Handle late = ok(tree.add<G>(in));
    const Handle erased = ok(tree.add<G>(in));
    ok(tree.erase(erased));
    const std::string before = show(tree);

    const auto reason_with = [&](Draft<ValueId> value, bool as_operand) {
        const auto to = [&](const auto& /*match*/, auto& build) {
            return as_operand ? build.template add<G>(value) : value;
        };
        return ok(rewrite(tree, rules(rule<"bad">(op<F>(x)).to(to)), {.record = true})).refusals.at(0).reason;
    };
    for (const bool as_operand : {false, true}) {
        for (const ValueId value : {ValueId{}, ValueId{1'000'000}, value_of(erased.id), value_of(out.id)})
            CHECK(reason_with(value, as_operand) == Reason::declined);
        CHECK(reason_with({1, 0}, as_operand) == Reason::declined);
        CHECK(reason_with(value_of(hidden.id), as_operand) == Reason::place);
        CHECK(reason_with(value_of(late.id), as_operand) == Reason::place);
    }
    CHECK(show(tree) == before);
}

TEST_CASE("a search, a view or a transaction ends when its tree goes") {
    auto sample = std::make_unique<Sample>();
    Transaction transaction{sample->tree};
    auto matches = find(sample->tree, op<F>(x));
    auto match = matches.begin();
    auto users = views::users(sample->tree, value_of(sample->in.id));
    auto node = views::nodes(sample->tree).begin();
    CHECK(views::operands(sample->tree, NodeId{99}).empty());
    CHECK(views::users(sample->tree, ValueId{}).empty());
    CHECK(views::nodes(sample->tree, BlockId{99}).empty());

    sample.reset();
    CHECK((++match == matches.end()));
    CHECK((matches.begin() == matches.end()));
    CHECK(users.empty());
    CHECK((++node == decltype(node){}));
    CHECK(error_of(transaction.rollback()) == "the transaction is over");
}

TEST_CASE_METHOD(Sample, "transactions nest, and end with the one around them") {
    Transaction outer{tree};
    const Handle first = ok(tree.add<G>(in));
    {
        const Transaction inner{tree};
        ok(tree.erase(first));
    }
    CHECK(tree.contains(first));
    for ([[maybe_unused]] const auto match : find(tree, op<F>(x))) CHECK(error_of(outer.rollback()) == frozen);

    Transaction inner{tree};
    ok(outer.rollback());
    CHECK(error_of(inner.rollback()) == "the transaction is over");
    CHECK(error_of(outer.commit()) == "the transaction is over");
    ok(tree.add<In>());
    check_refuses(first);
    ok(tree.add_in(body, F{}, in));
}

TEST_CASE("a run-time rule with a part missing matches nothing") {
    using Any = AnyPattern<ToyTree>;
    const auto same = [](const Match<ToyTree>& m, Edit<ToyTree>& /*edit*/) { return m[Slot{0}]; };
    const auto outcome = [](const RuntimeRule<ToyTree>& rule) {
        Rulebook<ToyTree> book{{rule.entry()}};
        const Rulebook<ToyTree> moved = std::move(book);  // NOLINT(performance-move-const-arg)
        return refusal("t = f a; out t", book);           // NOLINT(bugprone-use-after-move)
    };
    CHECK(outcome({"kind", Any::op(999, {Slot{0}}), same}) == "no match");
    CHECK(outcome({"slot", Any::op(Toy::id<F>, {Slot{32}}), same}) == "no match");
    CHECK(outcome({"unbound", Any::op(Toy::id<F>, {Slot{1}}), same}) == "declined");
    CHECK(outcome({"unfinished", Any::op(Toy::id<F>, {Slot{0}}), {}}) == "declined");
}
