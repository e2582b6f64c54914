#pragma once

#include <graft/python/edit/read_expressions.hpp>
#include <graft/python/edit/statement_text.hpp>

namespace graft::py::edit {

/// Adds the records of parsed statements to a Listing, with their comments.
class Reader : ExpressionReader {
public:
    Reader(Listing& listing, const Source& source, const Classifier& classify)
        : ExpressionReader(listing, source, classify) {}

    /// Returns the text that the records stand for: from the first parameter to the end of the last line.
    Span function(AstId id, bool is_method, const Lines& lines) {
        lines_ = &lines;
        for (AstId each = ast_.first_in(id); each <= id; ++each.index) {
            if (ast_.kind(each) == Syntax::Name) listing_.variable_names.reserve(source_.name_of(each));
            if (ast_.kind(each) != Syntax::Global && ast_.kind(each) != Syntax::Nonlocal) continue;
            for (const AstId name : ast_.children(each))
                listing_.outer.insert(listing_.symbols.intern(source_.name_of(name)));
        }
        const AstId signature = ast_.child(id, 3);
        const AstId body = ast_.child(id, 5);
        for (const AstId parameter : ast_.children(signature)) {
            const bool is_self =
                std::exchange(is_method, false) && ast_[parameter].parameter_kind() <= ParameterKind::positional;
            is_self ? void(listing_[Listing::root] = parameter_of(parameter)) : void(add(parameter_of(parameter)));
        }
        Record& root = listing_[Listing::root];
        root.lead = slice(ast_[signature].span.end, ast_[body].span.begin);
        listing_.margin = margin_ = indentation(*source_.text, ast_[id].span.begin);
        if (source_.text->find("\r\n") != std::string::npos) listing_.newline = "\r\n";
        block(Listing::root, body);
        finish_line();
        return {ast_[signature].span.begin, done_};
    }

    /// All of the source, whose expressions stay whole. Returns its statements.
    std::vector<NodeId> statements(NodeId owner, NodeId next) {
        owner_ = owner;
        next_ = next;
        whole_ = true;
        std::vector<NodeId> added;
        for (const AstId id : ast_.children(ast_.root())) added.push_back(statement(id));
        finish_line();
        return added;
    }

    [[nodiscard]] Record parameter_of(AstId id) const {
        const std::string name{source_.name_of(ast_.child(id, 0))};
        Record record{
            .name = concat("input_", name), .type = NodeType::input, .form = Form::parameter, .targets = {name}};
        record.writes = {listing_.symbols.intern(name)};
        record.kind = ast_[id].parameter_kind();
        record.assignment = source_.text_of(id);
        if (const AstId fallback = ast_.child(id, 2)) {
            const bool enclosed = ast_[fallback].has(AstNode::parenthesised);
            record.operands = {{.before = ast_.child(id, 1) ? " = " : "=",
                                .text = concat(enclosed ? "(" : "", source_.text_of(fallback), enclosed ? ")" : "")}};
        }
        return record;
    }

private:
    /// Gives the comment that ends the current line to the last statement.
    void finish_line() {
        const std::string& text = *source_.text;
        const std::size_t start = std::min(text.find_first_not_of(" \t;", done_), text.size());
        if (start < text.size() && text[start] != '#' && text[start] != '\r' && text[start] != '\n') return;
        const auto end = static_cast<std::uint32_t>(std::min(text.find_first_of("\r\n", start), text.size()));
        if (last_ && end > start) listing_[last_].trail = slice(done_, end);
        if (last_)
            std::erase_if(listing_[last_].trail,
                          [seen = false](char c) mutable { return !(seen |= c == '#') && c == ';'; });
        if (last_) done_ = end;
    }

    /// The comments and blank lines before `begin`, each with the line break before it.
    std::string lead_to(std::uint32_t begin) {
        finish_line();
        std::string gap = slice(std::min(done_, begin), begin);
        if (!last_) gap.insert(0, "\n");
        const std::size_t end = gap.find_last_of("\r\n");
        if (end == std::string::npos) return {};
        gap.resize(end > 0 && gap.compare(end - 1, 2, "\r\n") == 0 ? end - 1 : end);
        return gap.find('\\') < gap.find('#') ? std::string{} : gap;
    }

    NodeId finish(Record record, std::string lead, std::uint32_t end) {
        record.lead = std::move(lead);
        done_ = end;
        return last_ = add(std::move(record));
    }

    void block(NodeId owner, AstId suite) {
        const std::uint32_t begin = whole_span(ast_, ast_.child(suite, 0)).begin;
        const std::string_view inner = indentation(*source_.text, begin);
        const bool starts_line = std::binary_search(source_.line_starts.begin(), source_.line_starts.end(), begin);
        if (starts_line && inner.size() > margin_.size() && inner.starts_with(margin_))
            listing_[owner].step = inner.substr(margin_.size());
        const auto outer = std::tuple{owner_, next_, margin_};
        std::tie(owner_, next_, margin_) = std::tuple{owner, NodeId{}, inner};
        last_ = owner;
        done_ = ast_[suite].span.begin;
        for (const AstId id : ast_.children(suite)) statement(id);
        std::tie(owner_, next_, margin_) = outer;
    }

    NodeId statement(AstId id) {
        const Span span = whole_span(ast_, id);
        if (lines_ != nullptr) position_ = lines_->locate(span.begin);
        const auto parts = ast_.children(id);
        switch (ast_.kind(id)) {
            case Syntax::If: return conditional(id);
            case Syntax::For:
            case Syntax::While:
            case Syntax::With: return compound(id);
            default: break;
        }
        std::string lead = lead_to(span.begin);
        Mentions all = mentions(id);
        flattens_ = !whole_ && !all.assigns_within;
        Record record;
        std::uint32_t done = span.begin;
        const Syntax kind = ast_.kind(id);
        if (kind == Syntax::Assign || (kind == Syntax::AnnAssign && parts[2])) {
            const auto targets = parts.first(kind == Syntax::Assign ? parts.size() - 1 : 1);
            done = value_start(*source_.text, ast_[parts[parts.size() - 2]].span.end);
            record =
                are_plain(targets) ? operation(parts.back(), done, span.end) : copy_of(parts.back(), done, span.end);
            record.assignment = slice(span.begin, done);
            for (const AstId target : targets) add_target(record, target);
        } else if (kind == Syntax::Expr && ast_.kind(parts[0]) == Syntax::Call) {
            record = operation(parts[0], done, span.end);
            if (record.type == NodeType::call_function && !whole_)
                std::tie(record.name, record.type) = std::pair{"Expr", NodeType::python};
        } else if (kind == Syntax::Return || kind == Syntax::AugAssign) {
            record = kind == Syntax::Return
                         ? Record{.name = "return", .type = NodeType::output, .form = Form::exit}
                         : Record{.name = "AugAssign", .targets = {std::string{source_.text_of(parts[0])}}};
            if (kind == Syntax::AugAssign) record.reads = mentions(parts[0]).reads;
            const bool updates_name = kind == Syntax::AugAssign && ast_.kind(parts[0]) == Syntax::Name;
            if (updates_name) record.reads = mentions(parts[0]).writes;
            if (parts.back())
                cut(record, done, parts.back(), kind == Syntax::Return || (updates_name && is_local(record.reads[0])));
            record.tail = slice(done, span.end);
        } else {
            record = {
                .name = name_of_statement(kind), .tail = marked(source_, span, margin_.size()), .reads = all.reads};
            record.jumps = all.jumps;
            record.form = kind == Syntax::Raise                               ? Form::exit
                          : kind == Syntax::Break || kind == Syntax::Continue ? Form::jump
                                                                              : Form::simple;
        }
        record.writes = std::move(all.writes);
        record.uncertain = kind == Syntax::Try || kind == Syntax::Match || kind == Syntax::ClassDef ||
                           (kind == Syntax::AnnAssign && !parts[2]) || all.assigns_within;
        return finish(std::move(record), std::move(lead), span.end);
    }

    /// Whether a list of the names says all: not so for `a = b =`, `a, =` or `(a, b), c =`.
    [[nodiscard]] bool are_plain(std::span<const AstId> targets) const {
        const auto unpacks = [&](AstId id) { return ast_.kind(id) == Syntax::Tuple || ast_.kind(id) == Syntax::List; };
        const auto parts = ast_.children(targets[0]);
        return targets.size() == 1 &&
               (!unpacks(targets[0]) || (parts.size() > 1 && std::ranges::none_of(parts, unpacks)));
    }

    void add_target(Record& record, AstId target) const {
        if (ast_.kind(target) == Syntax::Tuple || ast_.kind(target) == Syntax::List) {
            for (const AstId part : ast_.children(target)) add_target(record, part);
            return;
        }
        record.targets.emplace_back(source_.text_of(target));
        std::ranges::copy(mentions(target).reads, std::back_inserter(record.reads));
    }

    /// A header, which starts at `begin`, and its block.
    NodeId clause(Record record, std::uint32_t begin, AstId subject, AstId suite, std::string lead) {
        if (subject) {
            const Mentions inside = mentions(subject);
            std::ranges::copy(inside.writes, std::back_inserter(record.writes));
            record.uncertain = inside.assigns_within;
            flattens_ = !whole_ && !inside.assigns_within;
            iterated_ = record.form == Form::for_loop;
            cut(record, begin, subject, record.form != Form::while_loop);
            iterated_ = false;
        }
        record.tail = slice(begin, ast_[suite].span.begin);
        const NodeId node = finish(std::move(record), std::move(lead), ast_[suite].span.begin);
        block(node, suite);
        return node;
    }

    void otherwise(const char* name, AstId suite) {
        if (!suite) return;
        const auto begin = static_cast<std::uint32_t>(source_.text->rfind("else", ast_[suite].span.begin));
        clause({.name = name, .type = NodeType::control_flow, .form = Form::otherwise}, begin, {}, suite,
               lead_to(begin));
    }

    NodeId conditional(AstId id) {
        const auto parts = ast_.children(id);
        const auto outer = std::pair{owner_, next_};
        NodeId head;
        for (const AstId branch : parts.first(parts.size() - 1)) {
            const std::uint32_t begin = ast_[branch].span.begin;
            std::string lead = lead_to(begin);
            if (head) {
                Record link{
                    .name = "else_node", .type = NodeType::control_flow, .form = Form::otherwise, .tail = "else:"};
                link.is_elif = true;
                owner_ = add(std::move(link));
                next_ = {};
            }
            const NodeId node =
                clause({.name = "if_node", .type = NodeType::control_flow, .form = Form::branch},
                       begin + (head ? 2 : 0), ast_.child(branch, 0), ast_.child(branch, 1), std::move(lead));
            if (!head) head = node;
        }
        otherwise("else_node", parts.back());
        std::tie(owner_, next_) = outer;
        return head;
    }

    NodeId compound(AstId id) {
        const auto parts = ast_.children(id);
        const std::uint32_t begin = ast_[id].span.begin;
        std::string lead = lead_to(begin);
        if (ast_.kind(id) == Syntax::With) {
            Record record{.name = "With", .form = Form::with};
            for (const AstId item : parts.first(parts.size() - 1)) {
                const Mentions inside = mentions(item);
                std::ranges::copy(inside.reads, std::back_inserter(record.reads));
                std::ranges::copy(inside.writes, std::back_inserter(record.writes));
            }
            return clause(std::move(record), begin, {}, parts.back(), std::move(lead));
        }
        const bool is_for = ast_.kind(id) == Syntax::For;
        Record record{.name = is_for ? "for_node" : "while_node",
                      .type = NodeType::control_flow,
                      .form = is_for ? Form::for_loop : Form::while_loop};
        if (is_for) {
            add_target(record, parts[0]);
            record.writes = mentions(parts[0]).writes;
        }
        const NodeId node =
            clause(std::move(record), begin, parts[is_for ? 1 : 0], parts[parts.size() - 2], std::move(lead));
        otherwise(is_for ? "for_else_node" : "while_else_node", parts.back());
        return node;
    }

    const Lines* lines_ = nullptr;
    std::string_view margin_;
    std::uint32_t done_ = 0;
    NodeId last_;
    bool whole_ = false;
};

}  // namespace graft::py::edit
