// python-probe syntax|graph: shows what graft makes of Python source, so that CPython can judge it.
// It answers each source on standard input, which follows a line with its size, with one line.

#include <graft/python/adapter/adapter.hpp>
#include <graft/python/emit/source_emitter.hpp>
#include <graft/python/resolver/static_resolver.hpp>
#include <iostream>
#include <set>

using namespace graft;
using namespace graft::py;

namespace {

/// CPython's class for each Syntax, or `-` where it has none with a position.
const std::vector<std::string_view> classes = split(
    "- FunctionDef ClassDef arg TypeVar Return Delete Assign AugAssign AnnAssign TypeAlias For While - - With - Match "
    "- Raise Try ExceptHandler Assert Import ImportFrom alias Global Nonlocal Expr Pass Break Continue BoolOp "
    "NamedExpr BinOp UnaryOp Lambda IfExp Dict Set ListComp SetComp DictComp GeneratorExp - Await Yield YieldFrom "
    "Compare - Call keyword JoinedStr TemplateStr - - FormattedValue Constant Attribute Subscript Starred Name List "
    "Tuple Slice MatchValue MatchSingleton MatchSequence MatchMapping MatchClass MatchStar MatchAs MatchOr",
    ' ');

std::string class_of(const Source& source, AstId id) {
    const AstNode& node = source.ast[id];
    std::string name = concat(node.has(AstNode::is_async) ? "Async" : "", classes[static_cast<std::size_t>(node.kind)],
                              node.has(AstNode::starred) ? "Star" : "", node.has(AstNode::stored) ? ".Store" : "",
                              node.has(AstNode::deleted) ? ".Del" : "");
    switch (node.kind) {
        case Syntax::BoolOp:
        case Syntax::BinOp:
        case Syntax::UnaryOp:
        case Syntax::AugAssign: return concat(name, '.', about(node.op()).name);
        case Syntax::Compare:
            for (const AstId each : source.ast.children(id).subspan(1))
                name += concat('.', about(source.ast[each].op()).name);
            return name;
        case Syntax::Name:
        case Syntax::Attribute: return concat(name, '.', source.name_of(id));
        case Syntax::Constant: return concat(name, '.', static_cast<int>(node.detail));
        default: return name;
    }
}

/// `class:begin:end` for each node, but for the literal parts of formatted strings, which CPython joins.
std::string syntax(const Source& source) {
    const Ast& ast = source.ast;
    std::string answer;
    std::vector<bool> left_out(ast.size());
    for (AstId id = ast.root(); id; --id.index) {
        const AstNode& node = ast[id];
        for (const AstId child : ast.children(id)) {
            if (node.kind == Syntax::If && ast.kind(child) == Syntax::Branch)
                answer += concat("If:", ast[child].span.begin, ':', node.span.end, ' ');
            left_out[child.index] = node.kind == Syntax::JoinedStr || node.kind == Syntax::TemplateStr ||
                                    (node.kind == Syntax::MatchClass && ast.kind(child) == Syntax::Keyword);
        }
        if (classes[static_cast<std::size_t>(node.kind)] != "-" && !node.has(AstNode::binder) && !left_out[id.index])
            answer += concat(class_of(source, id), ':', node.span.begin, ':', node.span.end, ' ');
    }
    return answer;
}

/// The offsets of the bindings that reach a Read; `parameter` and `unbound` stand for those.
std::string definitions(const Program& program, NodeId read) {
    std::string answer;
    std::set<NodeId> seen;
    for (std::vector<NodeId> left{program.source_of(read, 0)}; !left.empty();) {
        const NodeId node = left.back();
        left.pop_back();
        if (!seen.insert(node).second) continue;
        if (is<Bind>(program, node)) answer += concat(':', program.span(node).begin);
        if (is<Parameter>(program, node)) answer += ":parameter";
        if (is<Undefined, Unbind>(program, node))
            answer += has(program.effects(read), Effects::raises) ? ":unbound" : "";
        for (std::size_t index = 0; is<Merge>(program, node) && index < program.operand_count(node); ++index)
            left.push_back(program.source_of(node, index));
    }
    return answer;
}

/// `begin:end:storage` for each name that is read, and for one in SSA form its definitions.
std::string graph(const Program& program) {
    constexpr std::array storages{"ssa", "cell", "class", "global"};
    std::string answer;
    for (const NodeId node : all_nodes(program)) {
        if (!is<Read, Load>(program, node)) continue;
        const Storage storage = program.variables[program.variable_of(node)].storage;
        answer += concat(program.span(node).begin, ':', program.span(node).end, ':',
                         storages[static_cast<std::size_t>(storage)],
                         is<Read>(program, node) ? definitions(program, node) : "", ' ');
    }
    return answer;
}

Result<std::string> answer(std::string_view mode, std::string bytes) {
    const py::Adapter<StaticResolver<>> adapter;
    GRAFT_LET(module, adapter.read({{}, std::move(bytes)}));
    if (mode == "syntax") return syntax(module.source);
    GRAFT_TRY(adapter.lower(module, nullptr));
    GRAFT_TRY(verify(module));
    return graph(module);
}

}  // namespace

int main(int argc, char** argv) {
    std::ios::sync_with_stdio(false);
    for (std::size_t size = 0; argc == 2 && std::cin >> size;) {
        std::string bytes(size, '\0');
        std::cin.ignore().read(bytes.data(), static_cast<std::streamsize>(size));
        const Result<std::string> result = answer(argv[1], std::move(bytes));
        std::cout << (result ? *result : result.error().describe("error")) << '\n' << std::flush;
    }
}
