#pragma once

// Reading and writing the parts of ONNX's messages.

#include <onnx/onnx_pb.h>

#include <bit>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace onnx_opt {

static_assert(std::endian::native == std::endian::little, "raw tensor data is read as it lies");

inline bool is_standard(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

inline const onnx::AttributeProto* attribute(const onnx::NodeProto& node, std::string_view name) {
    for (const onnx::AttributeProto& each : node.attribute()) {
        if (each.name() == name) return &each;
    }
    return nullptr;
}

inline std::vector<onnx::GraphProto*> subgraphs(onnx::NodeProto& node) {
    std::vector<onnx::GraphProto*> found;
    for (onnx::AttributeProto& each : *node.mutable_attribute()) {
        if (each.has_g()) found.push_back(each.mutable_g());
        for (onnx::GraphProto& graph : *each.mutable_graphs()) found.push_back(&graph);
    }
    return found;
}

/// The elements of a float32 tensor. There are none if it has another type, is in another file, or is malformed.
class Floats {
public:
    explicit Floats(const onnx::TensorProto& tensor)
        : bytes_(tensor.has_raw_data() ? std::as_bytes(std::span{tensor.raw_data()})
                                       : std::as_bytes(std::span{tensor.float_data().data(),
                                                                 static_cast<std::size_t>(tensor.float_data_size())})) {
        auto expected = static_cast<double>(sizeof(float));
        for (const std::int64_t extent : tensor.dims()) expected *= static_cast<double>(extent < 0 ? 0 : extent);
        if (tensor.data_type() != onnx::TensorProto::FLOAT || expected != static_cast<double>(bytes_.size()))
            bytes_ = {};
    }

    [[nodiscard]] std::size_t size() const { return bytes_.size() / sizeof(float); }
    float operator[](std::size_t index) const {
        float element = 0;
        std::memcpy(&element, &bytes_[index * sizeof(float)], sizeof(float));
        return element;
    }

private:
    std::span<const std::byte> bytes_;
};

}  // namespace onnx_opt
