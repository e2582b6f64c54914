#pragma once

#include <graft/tree/graph.hpp>
#include <memory>

#include "dialect.hpp"
#include "shape.hpp"

namespace onnx_opt {

/// A model's graphs as one tree, with what the emitter needs to write them back.
class Model : public Graph<Onnx> {
public:
    struct ValueFacts {
        /// Empty for a value that a rule made on the way to its result.
        std::string_view name{};
        Shape shape{};
    };
    struct NodeFacts {
        /// What it was read from; if `is_new`, the node whose result it now gives, if any.
        const onnx::NodeProto* proto = nullptr;
        bool is_new = false;
        Span span{};
    };

    std::string bytes;
    std::unique_ptr<google::protobuf::Arena> arena = std::make_unique<google::protobuf::Arena>();
    onnx::ModelProto* proto = make<onnx::ModelProto>();
    /// The version of the standard operators.
    std::int64_t opset = 0;
    /// No name in the file starts with it.
    std::string free_prefix;
    /// A line for each node of the file, so that reports can say where.
    std::string listing;
    std::size_t size_as_read = 0;
    SideTable<ValueId, ValueFacts> values;
    SideTable<NodeId, NodeFacts> nodes;

    template <class Message>
    Message* make() {
        return google::protobuf::Arena::CreateMessage<Message>(arena.get());
    }

    [[nodiscard]] Lines lines() const { return Lines{listing}; }
    [[nodiscard]] Span span(NodeId node) const { return nodes[node].span; }
    [[nodiscard]] bool is_edited() const { return has_new_nodes_ || size() != size_as_read; }

    /// Called for each node that a rule makes. The one that gives the result keeps the old result's name and type.
    void inherit(NodeId heir, std::span<const NodeId> fused, std::string_view /*rule*/, bool gives_result) {
        const ValueFacts value = gives_result ? values[result(fused[0])] : ValueFacts{};
        const NodeFacts root = nodes[fused[0]];
        values.at(result(heir)) = value;
        nodes.at(heir) = {gives_result ? root.proto : nullptr, true, root.span};
        has_new_nodes_ = true;
    }

private:
    bool has_new_nodes_ = false;
};

}  // namespace onnx_opt
