#pragma once

#include <graft/io/pipeline.hpp>
#include <unordered_map>

#include "model.hpp"

namespace onnx_opt {

/// Reads one graph into a block. Protobuf limits how deeply graphs nest.
class GraphReader {
public:
    GraphReader(Model& model, BlockId block, const GraphReader* outer)
        : model_(model), place_{block}, outer_(outer), absent_(outer != nullptr ? outer->absent_ : leaf(Absent{})) {}

    Result<> read(onnx::GraphProto& graph) {
        for (const auto* list : {&graph.value_info(), &graph.output(), &graph.input()}) {
            for (const onnx::ValueInfoProto& each : *list) declared_[each.name()] = shape_of(each);
        }
        for (onnx::ValueInfoProto& input : *graph.mutable_input())
            GRAFT_TRY(define(*input.mutable_name(), leaf(Input{}), {}));
        for (onnx::TensorProto& tensor : *graph.mutable_initializer()) GRAFT_TRY(initialiser(tensor, true));
        for (auto& sparse : *graph.mutable_sparse_initializer())
            GRAFT_TRY(initialiser(*sparse.mutable_values(), false));
        for (onnx::NodeProto& node : *graph.mutable_node()) {
            if (const Result<> done = operation(node); !done)
                return fail(concat("in ", node.op_type(), " '", node.name(), "': ", done.error().message));
        }
        for (onnx::ValueInfoProto& output : *graph.mutable_output()) {
            GRAFT_LET(value, find(output.name()));
            output.set_name(std::string{model_.values[value].name});
            model_.insert(place_, Output{}, std::array{value});
        }
        return {};
    }

private:
    template <NodeKind K>
    ValueId leaf(K fields) {
        return model_.result(model_.insert(place_, fields, {}));
    }

    [[nodiscard]] Result<ValueId> find(const std::string& name) const {
        if (const auto found = scope_.find(name); found != scope_.end()) return found->second;
        if (outer_ != nullptr) return outer_->find(name);
        return fail(concat("'", name, "' is used, but nothing before defines it"));
    }

    Result<> define(std::string& name, ValueId value, Shape inferred) {
        if (name.empty() || !scope_.emplace(name, value).second)
            return fail(name.empty() ? "a value has no name" : concat("'", name, "' is defined twice"));
        const auto declared = declared_.find(name);
        const bool is_declared = declared != declared_.end() && declared->second.rank >= 0;
        // A rewrite may come to need the outer value that this name would hide.
        if (outer_ != nullptr && outer_->find(name)) name = concat(model_.free_prefix, "inner", value.index);
        model_.values.at(value) = {name, is_declared ? declared->second : inferred};
        return {};
    }

    Result<> initialiser(onnx::TensorProto& tensor, bool is_dense) {
        if (const auto input = scope_.find(tensor.name());
            input != scope_.end() && is<Input>(model_, model_.producer(input->second))) {
            tensor.set_name(std::string{model_.values[input->second].name});
            return {};
        }
        const bool is_fixed = is_dense && model_.proto->training_info().empty();
        return define(*tensor.mutable_name(), is_fixed ? leaf(Constant{{}, &tensor}) : leaf(Input{}),
                      is_dense ? shape_of(tensor) : Shape{});
    }

    Result<> operation(onnx::NodeProto& proto) {
        const auto& imports = model_.proto->opset_import();
        const auto provides = [&](const onnx::OperatorSetIdProto& set) {
            return set.domain() == proto.domain() || (is_standard(set.domain()) && is_standard(proto.domain()));
        };
        if (proto.op_type().empty()) return fail("the node has no operator");
        if (std::none_of(imports.begin(), imports.end(), provides))
            return fail(concat("the model does not import the domain '", proto.domain(), "'"));

        operands_.clear();
        for (const std::string& name : proto.input()) {
            GRAFT_LET(value, name.empty() ? Result<ValueId>{absent_} : find(name));
            operands_.push_back(value);
        }
        NodeId node = typed(proto);
        if (!node) node = model_.insert(place_, Other{{}, static_cast<std::uint32_t>(proto.output_size())}, operands_);
        const auto begin = static_cast<std::uint32_t>(model_.listing.size());
        model_.listing += concat(proto.op_type(), ' ', proto.name(), '\n');
        model_.nodes.at(node) = {&proto, false, {begin, static_cast<std::uint32_t>(model_.listing.size() - 1)}};

        for (onnx::GraphProto* graph : subgraphs(proto))
            GRAFT_TRY(GraphReader{model_, model_.add_block(node), this}.read(*graph));
        for (int index = 0; index < proto.output_size(); ++index) {
            if (proto.output(index).empty()) continue;
            GRAFT_TRY(define(*proto.mutable_output(index), model_.result(node, index),
                             index == 0 ? inferred(proto, node) : Shape{}));
        }
        return {};
    }

    [[nodiscard]] Shape inferred(const onnx::NodeProto& proto, NodeId node) const {
        if (is<Constant>(model_, node)) return shape_of(*model_.fields<Constant>(node).tensor);
        const auto operand = [&](std::size_t index) {
            return index < operands_.size() ? model_.values[operands_[index]].shape : Shape{};
        };
        return is_standard(proto.domain()) ? infer(proto, operand(0), operand(1)) : Shape{};
    }

    /// None unless the node means exactly what one of the kinds does. Before version 7, broadcasting was another thing.
    NodeId typed(onnx::NodeProto& proto) {
        if (!is_standard(proto.domain()) || model_.opset < 7 || proto.output_size() != 1 || !subgraphs(proto).empty())
            return {};
        const std::string& type = proto.op_type();
        if (type == "Constant") return constant(proto);
        if (type == "Conv") {
            if (operands_.size() == 2) operands_.push_back(absent_);
            return as(Conv{{}, &proto});
        }
        if (type == "Transpose") {
            const onnx::AttributeProto* order = attribute(proto, "perm");
            return as(order == nullptr
                          ? Transpose{}
                          : Transpose{{}, {order->ints().data(), static_cast<std::size_t>(order->ints_size())}});
        }
        if (type == "BatchNormalization") {
            const onnx::AttributeProto* training = attribute(proto, "training_mode");
            const onnx::AttributeProto* epsilon = attribute(proto, "epsilon");
            return training != nullptr && training->i() != 0
                       ? NodeId{}
                       : as(BatchNorm{{}, epsilon != nullptr ? epsilon->f() : 1e-5F});
        }
        return proto.attribute().empty() ? plain<Identity, Add, Mul, Div, Erf, MatMul>(type) : NodeId{};
    }

    NodeId constant(const onnx::NodeProto& proto) {
        if (const onnx::AttributeProto* value = attribute(proto, "value")) return as(Constant{{}, &value->t()});
        const onnx::AttributeProto* number = attribute(proto, "value_float");
        if (number == nullptr) return {};
        auto* tensor = model_.make<onnx::TensorProto>();
        tensor->set_data_type(onnx::TensorProto::FLOAT);
        tensor->add_float_data(number->f());
        return as(Constant{{}, tensor});
    }

    template <NodeKind... Kinds>
    NodeId plain(std::string_view type) {
        NodeId node;
        (void)((type == kind_info<Kinds>.name && (node = as(Kinds{}))) || ...);
        return node;
    }

    template <NodeKind K>
    NodeId as(K fields) {
        return takes_operands<K>(operands_.size()) ? model_.insert(place_, fields, operands_) : NodeId{};
    }

    Model& model_;
    Place place_;
    const GraphReader* outer_;
    ValueId absent_;
    std::unordered_map<std::string, ValueId> scope_;
    std::unordered_map<std::string, Shape> declared_;
    std::vector<ValueId> operands_;
};

struct OnnxAdapter {
    using Document = Model;
    static constexpr std::string_view extension = ".onnx";

    [[nodiscard]] static Result<Model> read(graft::Input input) {
        Model model;
        model.bytes = std::move(input.bytes);
        onnx::ModelProto& proto = *model.proto;
        if (!proto.ParseFromString(model.bytes)) return fail("this is not an ONNX model, or it is truncated");
        if (!proto.has_ir_version() || !proto.has_graph() || proto.opset_import().empty())
            return fail("the model lacks its IR version, its graph or its operator sets; it may be truncated");
        for (const onnx::OperatorSetIdProto& set : proto.opset_import()) {
            if (is_standard(set.domain())) model.opset = set.version();
        }
        for (int run = 0; model.bytes.find(model.free_prefix) != std::string::npos; ++run)
            model.free_prefix = concat("graft", run, '_');
        GRAFT_TRY(GraphReader{model, model.body(), nullptr}.read(*proto.mutable_graph()));
        model.size_as_read = model.size();
        return model;
    }
};

}  // namespace onnx_opt
