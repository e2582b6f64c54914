#pragma once

#include <graft/python/edit/listing.hpp>
#include <graft/python/edit/mentions.hpp>
#include <graft/python/syntax/characters.hpp>

namespace graft::py::edit {

/// Makes a record of each operation in an expression, in the order of evaluation. Whatever runs only sometimes, or
/// cannot be moved to a statement before, stays in the text of its operand.
class ExpressionReader {
protected:
    ExpressionReader(Listing& listing, const Source& source, const Classifier& classify)
        : listing_(listing), source_(source), ast_(source.ast), classify_(classify) {}

    [[nodiscard]] std::string slice(std::uint32_t begin, std::uint32_t end) const {
        return std::string{Span{begin, end}.in(*source_.text)};
    }
    [[nodiscard]] Mentions mentions(AstId id) const { return {source_, id, listing_.symbols}; }

    [[nodiscard]] bool is_local(Symbol name) const {
        return listing_.is_written(name) && !listing_.outer.contains(name);
    }

    NodeId add(Record record) {
        record.position = position_;
        const NodeId node = listing_.add(std::move(record), owner_, next_);
        for (const Operand& operand : listing_[node].operands) {
            if (operand.inner) listing_[operand.inner].consumer = node;
        }
        return node;
    }

    /// Cuts the text from `done` on at an operand.
    Operand& cut(Record& record, std::uint32_t& done, AstId id, bool flatten, Operand::Role role = {}) {
        Operand operand{.role = role};
        Span span = ast_[id].span;
        AstId base = id;
        while (ast_.kind(base) == Syntax::Attribute) base = ast_.child(base, 0);
        const bool is_container = iterated_ && (base != id || is_self(id)) &&
                                  classify_(slice(span.begin, span.end)) == NodeType::cell_container;
        if (is_container) base = id;
        if (flatten && flattens_ && depth_ < deepest && (is_container || is_operation(base))) {
            const std::string& text = *source_.text;
            const auto is_break = [](char c) { return std::string_view{" ([,="}.find(c) != std::string_view::npos; };
            if (ast_[id].has(AstNode::parenthesised) && span.begin > done + 1 && text[span.begin - 1] == '(' &&
                text[span.end] == ')' && is_break(text[span.begin - 2]))
                span = {span.begin - 1, span.end + 1};
            operand.inner = temporary(base);
            operand.opening = slice(span.begin, ast_[base].span.begin);
            operand.closing = slice(ast_[base].span.end, span.end);
            for (AstId part = id; part != base; part = ast_.child(part, 0))
                operand.text = concat('.', source_.name_of(part), operand.text);
            operand.text.insert(0, listing_[operand.inner].targets[0]);
            operand.reads = listing_[operand.inner].writes;
        } else {
            operand.text = slice(span.begin, span.end);
            operand.reads = mentions(id).reads;
            operand.stable = is_literal(id) || (ast_.kind(id) == Syntax::Name && is_local(operand.reads[0]));
        }
        operand.before = slice(std::exchange(done, span.end), span.begin);
        return record.operands.emplace_back(std::move(operand));
    }

    /// The record of an expression's outermost operation, with the text from `done` to `end`.
    Record operation(AstId id, std::uint32_t done, std::uint32_t end) {
        Record record{.type = NodeType::call_method};
        const auto parts = ast_.children(id);
        const auto math = [&](std::string_view kind, Operator op) {
            record.type = NodeType::math_ops;
            record.name = concat(kind, '_', lower(about(op).name));
        };
        switch (is_literal(id) ? Syntax::Constant : ast_.kind(id)) {
            case Syntax::Call: call(record, done, id); break;
            case Syntax::BinOp:
            case Syntax::UnaryOp:
                math(parts.size() == 2 ? "binop" : "unaryop", ast_[id].op());
                for (const AstId part : parts) cut(record, done, part, true);
                break;
            case Syntax::BoolOp:
                math("boolop", ast_[id].op());
                for (const AstId part : parts) cut(record, done, part, part == parts[0]);
                break;
            case Syntax::Compare:
                math("compare", ast_[parts[1]].op());
                cut(record, done, parts[0], true);
                for (const AstId part : parts.subspan(1)) {
                    if (part != parts[1]) record.name += concat('_', lower(about(ast_[part].op()).name));
                    cut(record, done, ast_.child(part, 0), part == parts[1]);
                }
                break;
            case Syntax::Subscript:
                record.name = "subscript_var";
                cut(record, done, parts[0], true);
                cut(record, done, parts[1], ast_.kind(parts[1]) == Syntax::Call);
                if (ast_.kind(parts[1]) == Syntax::Constant || is_literal(parts[1]))
                    record.path = concat(path_of(record.operands[0]), '[', record.operands[1].text, ']');
                break;
            case Syntax::Tuple:
            case Syntax::List: {
                record.name = ast_.kind(id) == Syntax::Tuple ? "tuple" : "list";
                record.enclosed = true;
                bool flatten = true;
                for (const AstId part : parts) cut(record, done, part, flatten &= ast_.kind(part) != Syntax::Starred);
                break;
            }
            case Syntax::Dict: dictionary(record, done, id); break;
            case Syntax::Constant:
            case Syntax::Name:
            case Syntax::Attribute: copy(record, done, id); break;
            default: record = {.name = "Assign", .reads = mentions(id).reads};
        }
        record.tail = slice(done, end);
        return record;
    }

    /// The record of a copy of an expression's value, which gets a record of its own where it can.
    Record copy_of(AstId id, std::uint32_t done, std::uint32_t end) {
        if (!flattens_ || !is_operation(id) || ast_.kind(id) == Syntax::Attribute) return operation(id, done, end);
        Record record{.name = "name_assign", .type = NodeType::call_method};
        cut(record, done, id, true);
        record.tail = slice(done, end);
        return record;
    }

    Listing& listing_;
    const Source& source_;
    const Ast& ast_;
    NodeId owner_ = Listing::root;
    NodeId next_;
    Position position_;
    bool flattens_ = true;
    /// Within what a `for` runs over.
    bool iterated_ = false;

private:
    /// Python itself nests no deeper.
    static constexpr int deepest = 200;

    static std::string lower(std::string_view text) {
        std::string result{text};
        for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
        return result;
    }

    [[nodiscard]] bool is_literal(AstId id) const {
        return ast_.kind(ast_.kind(id) == Syntax::UnaryOp ? ast_.child(id, 0) : id) == Syntax::Constant;
    }
    [[nodiscard]] bool is_operation(AstId id) const {
        const Syntax kind = ast_.kind(id);
        return !is_literal(id) && kind != Syntax::Name && kind != Syntax::Starred && kind != Syntax::Slice;
    }
    [[nodiscard]] bool is_self(AstId id) const {
        return ast_.kind(id) == Syntax::Name &&
               listing_[Listing::root].assigns(listing_.symbols.find(source_.name_of(id)));
    }

    NodeId temporary(AstId id) {
        ++depth_;
        const bool flattens = std::exchange(flattens_, ast_.kind(id) != Syntax::Attribute);
        Record record = operation(id, ast_[id].span.begin, ast_[id].span.end);
        flattens_ = flattens;
        --depth_;
        std::string stem = record.type == NodeType::math_ops ? std::string{split(record.name, '_')[1]} : record.name;
        if (ast_.kind(id) == Syntax::Compare) stem = "compare";
        if (record.type == NodeType::python) stem = ast_.kind(id) == Syntax::IfExp ? "ifexp" : "value";
        std::ranges::replace_if(stem, [](char c) { return !is_name_byte(c); }, '_');
        const bool is_whole = stem.ends_with("_var") || ast_.kind(id) == Syntax::Attribute;
        record.targets = {listing_.variable_names.take(is_whole ? stem : concat(stem, "_var"))};
        record.assignment = concat(record.targets[0], " = ");
        record.writes = {listing_.symbols.intern(record.targets[0])};
        const Symbol name = record.writes[0];
        return listing_.temporaries[name] = add(std::move(record));
    }

    /// Looks through a local variable that was just given a value. It is empty if that could be anything.
    [[nodiscard]] std::string path_of(const Operand& operand) const {
        if (operand.reads.size() != 1) return {};
        const Symbol name = operand.reads[0];
        if (!is_local(name)) return operand.text;
        const Record& writer = listing_[listing_.writer_before(owner_, next_, name)];
        const std::string_view variable = listing_.symbols[name];
        if (writer.path.empty() || writer.targets.size() != 1 || writer.targets[0] != variable ||
            !is_under(operand.text, variable) || writer.path.size() > deepest)
            return {};
        return concat(writer.path, writer.form == Form::call ? "()" : "", operand.text.substr(variable.size()));
    }

    void copy(Record& record, std::uint32_t& done, AstId id) {
        const bool iterated = std::exchange(iterated_, false);
        record.path = path_of(cut(record, done, id, true));
        iterated_ = iterated;
        record.name = is_literal(id)                  ? "constant_assign"
                      : ast_.kind(id) == Syntax::Name ? "name_assign"
                                                      : "attribute_assign";
        if ((ast_.kind(id) == Syntax::Attribute || (iterated && is_self(id))) &&
            classify_(record.path) == NodeType::cell_container) {
            record.type = NodeType::cell_container;
            record.name = record.path;
        }
    }

    void dictionary(Record& record, std::uint32_t& done, AstId id) {
        record.name = "dict";
        record.enclosed = true;
        bool flatten = true;
        for (auto rest = ast_.children(id); !rest.empty(); rest = rest.subspan(2)) {
            flatten &= rest[0] && is_literal(rest[0]);
            if (rest[0]) std::ranges::copy(mentions(rest[0]).reads, std::back_inserter(record.reads));
            std::string_view key = rest[0] ? source_.text_of(rest[0]) : "";
            if (key.starts_with('"') || key.starts_with('\'')) key = key.substr(1, key.size() - 2);
            cut(record, done, rest[1], flatten, Operand::Role::keyword).keyword = key;
        }
    }

    void call(Record& record, std::uint32_t& done, AstId id) {
        const auto parts = ast_.children(id);
        record.form = Form::call;
        record.enclosed = true;
        const bool iterated = std::exchange(iterated_, false);
        // `super()` is no value to put in a variable: the compilers of both frameworks look for it in place.
        const bool is_super = source_.text_of(parts[0]).starts_with("super(");
        const Operand& callee = cut(record, done, parts[0], !is_super, Operand::Role::callee);
        iterated_ = iterated;
        record.path = is_super ? callee.text : path_of(callee);
        const bool is_named = ast_.kind(parts[0]) == Syntax::Name || ast_.kind(parts[0]) == Syntax::Attribute;
        record.name = is_named ? source_.name_of(parts[0]) : callee.inner ? std::string_view{callee.text} : "call";
        const NodeType type = record.path.empty() ? NodeType::unknown : classify_(record.path);
        record.type = type == NodeType::unknown ? NodeType::call_function : type;

        // What is unpacked is read at once, and before every keyword, so nothing after it can be moved out.
        const bool unpacks = std::ranges::any_of(parts, [&](AstId part) { return ast_.kind(part) == Syntax::Starred; });
        bool flatten = true;
        for (const AstId part : parts.subspan(1)) {
            if (ast_.kind(part) == Syntax::Keyword) {
                flatten &= !unpacks && ast_[part].symbol;
                cut(record, done, ast_.child(part, 0), flatten, Operand::Role::keyword).keyword = source_.name_of(part);
            } else if (ast_[part].span.end == ast_[id].span.end) {
                cut(record, done, part, false).bare = true;
            } else {
                cut(record, done, part, flatten &= ast_.kind(part) != Syntax::Starred);
            }
        }
    }

    const Classifier& classify_;
    int depth_ = 0;
};

}  // namespace graft::py::edit
