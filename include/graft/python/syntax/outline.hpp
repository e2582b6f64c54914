#pragma once

#include <graft/python/syntax/lexer.hpp>

namespace graft::py {

/// The offset of each place where `word` stands in a text and is no part of a longer name.
template <class Visit>
void for_each_occurrence(std::string_view text, std::string_view word, Visit visit) {
    // A number can run into a keyword, but not into a name. Only ASCII is sure to continue one.
    const auto continues = [&](std::size_t at) {
        return at < text.size() && is_name_byte(text[at]) && (text[at] & 0x80) == 0;
    };
    for (std::size_t start = 0; !word.empty() && start < text.size(); start += Window::size) {
        const std::size_t last = start + word.size() - 1;
        if (last + Window::size <= text.size() &&
            !Window{&text[start]}.pairs(word.front(), Window{&text[last]}, word.back()))
            continue;
        for (std::size_t at = start; at < std::min(start + Window::size, text.size()); ++at) {
            if (text[at] == word.front() && text.substr(at).starts_with(word) && !continues(at - 1) &&
                !continues(at + word.size()))
                visit(static_cast<std::uint32_t>(at));
        }
    }
}

/// Whether the file has this identifier anywhere, even in a definition that was skipped.
inline bool has_identifier(const Source& source, std::string_view name) {
    if (source.symbols.find(name)) return true;
    if (source.skipped.empty()) return false;
    if (!source.all_symbols) {
        bool occurs = false;
        for_each_occurrence(*source.text, name, [&](std::uint32_t /*offset*/) { occurs = true; });
        if (!occurs) return false;
        Source whole;
        whole.text = source.text;
        const Lexer lexer{whole};
        source.all_symbols = std::make_shared<const Symbols>(std::move(whole.symbols));
    }
    return static_cast<bool>(source.all_symbols->find(name));
}

/// Whether evaluating a node looks up the identifier that is its symbol.
inline bool looks_up(const AstNode& node) {
    const bool names = (node.kind == Syntax::Name) | (node.kind == Syntax::Attribute) | (node.kind == Syntax::Alias);
    return names & !node.has(AstNode::stored | AstNode::deleted | AstNode::binder);
}

/// What each part of a module looks up. With it, a second reading can skip the definitions that are of no interest.
class Outline {
public:
    /// A definition in the module or in one of its classes, or else the module itself.
    struct Part {
        /// With its decorators.
        Span span;
        /// The parts within it are those from this index up to itself.
        std::uint32_t first_inner = 0;
        /// Its range of `hashes_`.
        Span lookups;
    };

    Outline() = default;
    explicit Outline(const Source& source) : size(source.text->size()) {
        // Searching the bytes for a new name must find every identifier, and stay cheap.
        constexpr std::size_t max_size = std::size_t{1} << 20;
        allows_skipping = source.encoding.empty() && !source.has_unicode_names && size <= max_size;
        Drawing drawing{source};
        drawing.add(source.ast.root(), AstId{1});
        parts_.assign(drawing.parts.begin(), drawing.parts.end());
        hashes_.assign(drawing.hashes.begin(), drawing.hashes.end());
    }

    /// Of the text.
    std::size_t size = 0;
    bool allows_skipping = false;

    /// Inner ones first, and the module last.
    [[nodiscard]] std::span<const Part> parts() const { return parts_; }
    /// The hashes of what it looks up, other than in its inner parts.
    [[nodiscard]] std::span<const std::uint32_t> lookups(const Part& part) const {
        return std::span{hashes_}.subspan(part.lookups.begin, part.lookups.end - part.lookups.begin);
    }

private:
    struct Drawing {
        const Source& source;
        Buffer<Part> parts{};
        Buffer<std::uint32_t> hashes{};
        /// For each symbol, the latest part that looked it up.
        std::vector<std::uint32_t> seen_in = std::vector<std::uint32_t>(source.symbols.size(), UINT32_MAX);

        /// Its nodes are those from `first` to `id`.
        void add(AstId id, AstId first) {
            const Ast& ast = source.ast;
            const auto first_inner = static_cast<std::uint32_t>(parts.size());
            const AstId suite = ast.kind(id) == Syntax::ClassDef ? ast.children(id).back() : id;
            const auto statements =
                ast.kind(id) == Syntax::FunctionDef ? std::span<const AstId>{} : ast.children(suite);
            const auto for_each_inner = [&](auto visit) {
                for (const AstId each : statements) {
                    // The head of a method is its class's code.
                    if (is_definition(ast.kind(each)))
                        visit(each, ast.first_in(suite == id ? each : ast.children(each).back()));
                }
            };
            for_each_inner([&](AstId inner, AstId start) { add(inner, start); });
            const auto begin = static_cast<std::uint32_t>(hashes.size());
            for_each_inner(
                [&](AstId inner, AstId start) { note(std::exchange(first, AstId{inner.index + 1}), start); });
            note(first, id);
            parts.push_back({whole_span(ast, id), first_inner, {begin, static_cast<std::uint32_t>(hashes.size())}});
        }

        /// It has no branch, as none could be predicted.
        void note(AstId first, AstId end) {
            const auto part = static_cast<std::uint32_t>(parts.size());
            std::uint32_t* out = hashes.extend(end.index - first.index);
            std::uint32_t* const seen = seen_in.data();
            seen[0] = part;
            for (const AstNode *node = &source.ast[first], *last = &source.ast[end]; node != last; ++node) {
                const Symbol symbol{node->symbol.index * (looks_up(*node) ? 1U : 0U)};
                *out = source.symbols.hash_of(symbol);
                out += std::exchange(seen[symbol.index], part) != part ? 1 : 0;
            }
            hashes.truncate(static_cast<std::size_t>(out - hashes.data()));
        }
    };

    std::vector<Part> parts_;
    std::vector<std::uint32_t> hashes_;
};

}  // namespace graft::py
