#pragma once

#include <graft/python/edit/flow.hpp>
#include <graft/python/edit/print.hpp>
#include <graft/support/result.hpp>
#include <optional>

namespace graft::py::edit {

/// A handle. One of an erased node, or of another function, gives an error.
struct Node {
    std::shared_ptr<const Listing> listing;
    NodeId id;

    bool operator==(const Node&) const = default;
};

/// A place between statements.
struct Gap {
    Node node;
    bool after = false;
};
inline Gap before(Node node) { return {std::move(node), false}; }
inline Gap after(Node node) { return {std::move(node), true}; }

/// The other end of an edge: a provider and its target, or a user and its argument.
struct Edge {
    Node node;
    std::size_t index = 0;
};

/// A function as a list of operations: what they are, and how values flow between them.
class FunctionView {
public:
    [[nodiscard]] std::vector<Node> nodes(bool nested = false) const {
        return handles(list_->within(Listing::root, nested));
    }
    /// What a branch, a loop or a `with` holds.
    Result<std::vector<Node>> children(const Node& node) const {
        GRAFT_TRY(check(node));
        return handles(list_->within(node.id, false));
    }
    Result<Node> find(const std::string& name) const {
        const auto found = list_->named.find(name);
        if (found == list_->named.end()) return fail(concat("there is no node named '", name, "'"));
        return Node{list_, found->second};
    }
    /// The name of a method's first parameter.
    [[nodiscard]] std::string self() const {
        return at(Listing::root).targets.empty() ? "" : at(Listing::root).targets[0];
    }
    /// Without `self`.
    [[nodiscard]] std::vector<Node> parameters() const { return handles(list_->parameters()); }
    [[nodiscard]] bool contains(const Node& node) const { return node.listing == list_ && list_->contains(node.id); }

    /// Its name, type, targets and operands. It lasts as long as the function, and shows later edits.
    Result<const Record*> about(const Node& node) const {
        GRAFT_TRY(check(node));
        return &(*list_)[node.id];
    }
    /// Its statement, or its header, with its operands by name.
    Result<std::string> text(const Node& node) const {
        GRAFT_TRY(check(node));
        return Printer{*list_}.statement(node.id, true, {});
    }

    /// For each argument, then each keyword, and last for all that it reads otherwise: the nodes that may provide it.
    Result<std::vector<std::vector<Edge>>> providers(const Node& node) const {
        GRAFT_TRY(check(node));
        std::vector<std::vector<Edge>> all;
        for (const std::vector<Symbol>& names : reads_of(node.id)) {
            std::vector<Edge>& edges = all.emplace_back();
            for (const Symbol name : names) {
                for (const NodeId each : Flow::definitions(*list_, node.id, name)) {
                    const auto& targets = (*list_)[each].targets;
                    const auto target = std::ranges::find(targets, list_->symbols[name]);
                    edges.push_back({{list_, each},
                                     target == targets.end() ? 0 : static_cast<std::size_t>(target - targets.begin())});
                }
            }
        }
        return all;
    }

    /// For each target, and last for all that it assigns otherwise: the nodes that may read it.
    Result<std::vector<std::vector<Edge>>> users(const Node& node) const {
        GRAFT_TRY(check(node));
        const Record& record = (*list_)[node.id];
        std::vector<std::vector<Edge>> all(record.targets.size() + 1);
        for (const Symbol name : std::set<Symbol>{record.writes.begin(), record.writes.end()}) {
            std::vector<Edge>& edges = all[static_cast<std::size_t>(
                std::ranges::find(record.targets, list_->symbols[name]) - record.targets.begin())];
            for (const NodeId each : Flow::readers(*list_, node.id, name)) {
                const auto reads = reads_of(each);
                for (std::size_t index = 0; index < reads.size(); ++index) {
                    if (std::ranges::find(reads[index], name) != reads[index].end())
                        edges.push_back({{list_, each}, index});
                }
            }
        }
        return all;
    }

protected:
    explicit FunctionView(std::shared_ptr<Namer> names) : list_(std::make_shared<Listing>(std::move(names))) {}

    Result<> check(const Node& node) const {
        if (node.listing != list_) return fail("the node belongs to another function");
        if (!contains(node)) return fail("the node has been erased");
        return {};
    }

    [[nodiscard]] const Record& at(NodeId node) const { return (*list_)[node]; }

    /// Whether each read of a variable that has lost a definition still has one.
    Result<> check_definitions() const {
        const std::unordered_set<Symbol>& suspects = list_->suspects;
        for (const NodeId node : suspects.empty() ? std::vector<NodeId>{} : list_->within(Listing::root, true)) {
            Symbol missing;
            at(node).for_each_read([&](Symbol name) {
                if (!suspects.contains(name) || list_->outer.contains(name)) return;
                // Code that is not taken apart may define the variable itself, or read it later.
                const bool is_opaque = at(node).type == NodeType::python && at(node).operands.empty();
                if (is_opaque ? !list_->is_written(name) : Flow::definitions(*list_, node, name, 1).empty())
                    missing = name;
            });
            if (missing) {
                return fail(Error{
                    concat("'", list_->symbols[missing], "' has no definition where '", at(node).name, "' reads it"),
                    {},
                    at(node).position});
            }
        }
        return {};
    }

    std::shared_ptr<Listing> list_;

private:
    [[nodiscard]] std::vector<Node> handles(const std::vector<NodeId>& ids) const {
        std::vector<Node> nodes;
        nodes.reserve(ids.size());
        for (const NodeId id : ids) nodes.push_back({list_, id});
        return nodes;
    }

    [[nodiscard]] std::vector<std::vector<Symbol>> reads_of(NodeId node) const {
        std::vector<std::vector<Symbol>> reads;
        std::vector<Symbol> others = (*list_)[node].reads;
        for (const Operand& operand : (*list_)[node].operands) {
            std::ranges::copy(
                operand.reads,
                std::back_inserter(operand.role == Operand::Role::callee ? others : reads.emplace_back()));
        }
        reads.push_back(std::move(others));
        return reads;
    }
};

}  // namespace graft::py::edit
