// Most changes to bytes give a syntax error. Two inputs are therefore crossed along their syntax trees.

#include <graft/python/syntax/parse.hpp>
#include <random>

using namespace graft;

namespace {

/// The text of some statement, or of some expression. It is empty if the search finds none.
Span pick(const py::Ast& ast, bool statement, std::minstd_rand& random) {
    for (int tries = 0; tries < 32; ++tries) {
        const py::AstId id{1 + (random() % ast.root().index)};
        const bool is_expression = ast.kind(id) >= py::Syntax::BoolOp;
        if (ast.kind(id) != py::Syntax::Group && is_expression != statement) return ast[id].span;
    }
    return {};
}

std::string_view margin(std::string_view text, std::size_t offset) {
    const std::string_view line = text.substr(text.substr(0, offset).rfind('\n') + 1);
    return line.substr(0, line.find_first_not_of(' '));
}

std::string reindented(std::string_view piece, std::string_view from, std::string_view to) {
    std::string text;
    for (std::size_t at = 0; at < piece.size(); ++at) {
        text += piece[at];
        if (piece[at] != '\n' || !piece.substr(at + 1).starts_with(from)) continue;
        text += to;
        at += from.size();
    }
    return text;
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const char* first, std::size_t first_size, const char* second,
                                                 std::size_t second_size, char* out, std::size_t capacity,
                                                 unsigned seed) {
    const Result<py::Source> stock = py::parse({first, first_size});
    const Result<py::Source> scion = py::parse({second, second_size});
    if (!stock || !scion) return 0;
    std::minstd_rand random{seed};
    const bool statement = random() % 3 == 0;
    const Span place = pick(stock->ast, statement, random);
    const Span part = pick(scion->ast, statement, random);
    std::string text = *stock->text;
    std::string piece = reindented(part.in(*scion->text), margin(*scion->text, part.begin), margin(text, place.begin));
    if (random() % 2 == 0) {
        piece = statement ? concat(piece, '\n', margin(text, place.begin), place.in(text)) : concat('(', piece, ')');
    }
    text.replace(place.begin, place.end - place.begin, piece);
    return text.size() <= capacity ? text.copy(out, capacity) : 0;
}
