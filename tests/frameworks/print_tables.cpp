// Prints a line of JSON for each function, method and layer of the frameworks' tables, as the engine has read them.

#include <graft/frameworks/mindspore.hpp>
#include <graft/frameworks/torch.hpp>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

namespace {

using namespace graft;
using Form = py::Spelling::Form;
using Json = nlohmann::json;

Json entries_of(const py::Signature& signature) {
    Json entries = Json::array();
    for (const py::Signature::Entry& entry : signature.entries)
        entries.push_back({{"name", entry.name}, {"default", entry.fallback}, {"keyword_only", entry.keyword_only}});
    return entries;
}

template <class Framework>
bool print() {
    py::Spellings table;
    const std::size_t common = table.operations().size();
    table.add(Framework::framework());
    for (const py::Row& row : Framework::rows) {
        if (!table.add(row)) return false;
    }
    std::set<std::string_view> keys;
    for (std::size_t index = common; index < table.operations().size(); ++index) {
        const py::Operation& operation = table.operations()[index];
        keys.insert(operation.names.begin(), operation.names.end());
        keys.insert(operation.identifiers.begin(), operation.identifiers.end());
    }
    for (const auto& [form, name] :
         {std::pair{Form::function, "function"}, {Form::method, "method"}, {Form::layer, "layer"}}) {
        for (const std::string_view key : keys) {
            for (py::SpellingId id = table.find(form, key); id; id = table[id].alternative) {
                std::cout << Json{{"package", Framework::framework().package},
                                  {"form", name},
                                  {"key", key},
                                  {"parameters", entries_of(table[id].signature)},
                                  {"open", table[id].signature.open},
                                  {"constructor", entries_of(table[id].constructor)},
                                  {"open_constructor", table[id].constructor.open}}
                          << '\n';
            }
        }
    }
    return true;
}

}  // namespace

int main() { return print<Torch>() && print<MindSpore>() ? 0 : 1; }
