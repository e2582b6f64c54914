#pragma once

#include <unordered_set>

#include "model.hpp"

namespace onnx_opt {

/// Brings a copy of the graph that a block was read from up to date. What the tree does not describe stays as it is.
class GraphWriter {
public:
    GraphWriter(const Model& model, onnx::GraphProto& graph) : model_(model), graph_(graph) {}

    void write(BlockId block) {
        graph_.clear_node();
        int outputs = 0;
        for (const NodeId node : nodes_in(model_, block)) {
            for (std::size_t index = 0; index < model_.result_count(node); ++index)
                defined_.insert(name_of(model_.result(node, index)));
            const Model::NodeFacts facts = model_.nodes[node];
            if (is<Output>(model_, node)) {
                keep_name(graph_.output(outputs++).name(), model_.operand(node, 0));
            } else if (facts.is_new && is<Constant>(model_, node)) {
                constant(*model_.fields<Constant>(node).tensor, name_of(model_.result(node)));
            } else if (facts.is_new || facts.proto != nullptr) {
                operation(node, facts);
            }
        }
        prune(*graph_.mutable_initializer());
        prune(*graph_.mutable_value_info());
    }

private:
    [[nodiscard]] std::string name_of(ValueId value) const {
        if (const std::string_view name = model_.values[value].name; !name.empty()) return std::string{name};
        return model_.nodes[model_.producer(value)].is_new ? concat(model_.free_prefix, value.index) : "";
    }

    void operation(NodeId node, const Model::NodeFacts& facts) {
        onnx::NodeProto& proto = *graph_.add_node();
        if (!facts.is_new) {
            proto = *facts.proto;
        } else {
            if (is<Conv>(model_, node)) proto = *model_.fields<Conv>(node).attributes;
            if (!proto.has_name() && facts.proto != nullptr) proto.set_name(facts.proto->name());
            proto.set_op_type(std::string{info_of(model_, node).name});
            proto.clear_output();
            proto.add_output(name_of(model_.result(node)));
        }
        const int written = proto.input_size();
        proto.clear_input();
        for (std::size_t index = 0; index < model_.operand_count(node); ++index)
            proto.add_input(name_of(model_.operand(node, index)));
        while (proto.input_size() > written && proto.input().rbegin()->empty()) proto.mutable_input()->RemoveLast();

        BlockId block = model_.first_block(node);
        for (onnx::GraphProto* graph : subgraphs(proto))
            GraphWriter{model_, *graph}.write(std::exchange(block, model_.next_block(block)));
    }

    void constant(const onnx::TensorProto& value, const std::string& name) {
        // Before IR version 4 an initialiser had to be an input too.
        if (model_.proto->ir_version() >= 4) return (*graph_.add_initializer() = value).set_name(name);
        onnx::AttributeProto& holder = *add_node("Constant", name).add_attribute();
        holder.set_name("value");
        holder.set_type(onnx::AttributeProto::TENSOR);
        *holder.mutable_t() = value;
    }

    /// An output has its name even where a rewrite left only another value to give.
    void keep_name(const std::string& name, ValueId value) {
        if (name != name_of(value) && defined_.insert(name).second)
            add_node("Identity", name).add_input(name_of(value));
    }

    onnx::NodeProto& add_node(const char* type, const std::string& output) {
        onnx::NodeProto& proto = *graph_.add_node();
        proto.set_op_type(type);
        proto.add_output(output);
        return proto;
    }

    template <class List>
    void prune(List& list) const {
        const auto is_gone = [&](const auto& each) { return !defined_.contains(each.name()); };
        list.erase(std::remove_if(list.begin(), list.end(), is_gone), list.end());
    }

    const Model& model_;
    onnx::GraphProto& graph_;
    std::unordered_set<std::string> defined_;
};

struct OnnxEmitter {
    static constexpr std::string_view name = "onnx";
    static constexpr bool keeps_untouched = true;

    [[nodiscard]] static Result<std::string> emit(const Model& model) {
        if (!model.is_edited()) return model.bytes;
        onnx::ModelProto proto = *model.proto;
        GraphWriter{model, *proto.mutable_graph()}.write(model.body());
        std::string bytes;
        if (!proto.SerializeToString(&bytes)) return fail("the model has grown past the 2 GB that a file can hold");
        return bytes;
    }
};

}  // namespace onnx_opt
