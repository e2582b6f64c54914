// Any bytes give a tree or an error with a place, and a tree's nodes lie in order within the text.

#include <graft/python/syntax/parse.hpp>

using namespace graft;

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    const Result<py::Source> source = py::parse({data, size});
    if (!source) {
        GRAFT_ASSERT(source.error().position.line > 0, "an error has no place");
        return 0;
    }
    for (py::AstId id{1}; id <= source->ast.root(); ++id.index) {
        const Span span = source->ast[id].span;
        GRAFT_ASSERT(span.begin <= span.end && span.end <= source->text->size(), "a span is outside the text");
        py::AstId previous;
        for (const py::AstId child : source->ast.children(id)) {
            GRAFT_ASSERT(!child || (previous < child && child < id), "the nodes are not in post-order");
            if (child) previous = child;
        }
    }
    return 0;
}
