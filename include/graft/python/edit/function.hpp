#pragma once

#include <graft/python/edit/function_view.hpp>
#include <graft/python/edit/operands.hpp>
#include <graft/python/edit/read_statements.hpp>
#include <graft/python/edit/removal.hpp>

namespace graft::py::edit {

/// Edits a function by name. Its text and its edges come from the same records, so they cannot disagree.
/// An edit that fails changes nothing.
class Function : public FunctionView {
public:
    /// `definition` is a FunctionDef. Functions that share `names` give their nodes distinct names. `observer` is
    /// called after each edit, and may edit in turn; `classify` must not.
    Function(const Source& source, AstId definition, bool is_method, Classifier classify,
             std::shared_ptr<Namer> names = std::make_shared<Namer>(), std::function<void()> observer = {})
        : FunctionView(std::move(names)),
          classify_(std::move(classify)),
          observer_(std::move(observer)),
          span_(Reader{*list_, source, classify_}.function(definition, is_method, Lines{*source.text})),
          original_(span_.in(*source.text)),
          signature_(source.text_of(source.ast.child(definition, 3))) {}
    Function(const Function&) = delete;
    Function& operator=(const Function&) = delete;
    ~Function() = default;

    [[nodiscard]] bool is_modified() const { return modified_; }
    /// The part of the source that `code` stands for. It starts at the first parameter.
    [[nodiscard]] Span span() const { return span_; }
    std::string unique_name(std::string_view wanted) { return list_->variable_names.take(wanted); }
    /// Keeps `unique_name` from giving a name.
    void reserve_name(std::string_view name) { list_->variable_names.reserve(name); }

    /// It is an error if an edit has left a local variable with no definition.
    Result<std::string> code() const {
        if (!modified_) return original_;
        GRAFT_TRY(check_definitions());
        const Printer printer{*list_};
        const Record& root = at(Listing::root);
        std::string text = concat(signature_ ? *signature_ : printer.parameters(), root.lead, root.trail);
        printer.block(text, Listing::root, list_->margin);
        return text;
    }

    /// Inserts statements, and returns the last. `name` is wanted for it.
    Result<Node> insert(const Gap& gap, std::string code, std::string_view name = {}) {
        GRAFT_TRY(check(gap.node));
        const NodeId base = gap.node.id;
        NodeId next = gap.after ? list_->next(base) : base;
        if (at(next).form == Form::parameter) return fail("no node can go before or between parameters");
        if (at(next).form == Form::otherwise) next = gap.after ? list_->next(next) : list_->previous(next);
        GRAFT_LET(source, statements_of(std::move(code)));
        return changed(put(source, at(base).owner, next, name));
    }
    /// At the end of a block or of the function, but before a `return`, `raise`, `break` or `continue` there.
    Result<Node> append(std::string code, const std::optional<Node>& owner = {}, std::string_view name = {}) {
        if (owner) GRAFT_TRY(check(*owner));
        if (owner && !at(owner->id).owns_block()) return fail("the node has no block");
        GRAFT_LET(source, statements_of(std::move(code)));
        const NodeId block = owner ? owner->id : Listing::root;
        const NodeId last = at(block).last;
        const bool leaves = at(last).form == Form::exit || at(last).form == Form::jump;
        return changed(put(source, block, leaves ? last : NodeId{}, name));
    }

    /// Later readers of its targets read the earlier values. A branch or a loop takes its `else` with it.
    Result<> erase(const Node& node) {
        GRAFT_TRY(check(node));
        if (at(node.id).form == Form::parameter) signature_.reset();
        remove_whole(node.id);
        return changed();
    }

    Result<Node> replace(const Node& node, std::string code, std::string_view name = {}) {
        GRAFT_TRY(check(node));
        if (at(node.id).form == Form::otherwise) return fail("an 'else' cannot be replaced alone");
        if (at(node.id).form == Form::parameter) return fail("a parameter cannot be replaced by a statement");
        GRAFT_LET(source, statements_of(std::move(code)));
        const NodeId last = list_->otherwise(node.id) ? list_->otherwise(node.id) : node.id;
        const NodeId added = put(source, at(last).owner, list_->next(last), name);
        remove_whole(node.id);
        return changed(added);
    }

    /// `text` is like `mask` or `mask=None`. It follows the positional ones if Python allows, or else is keyword-only.
    Result<Node> add_parameter(std::string_view text) {
        GRAFT_LET(source, parse(concat("def f(", text, "): pass")));
        const Ast& ast = source.ast;
        const AstId signature = ast.child(ast.child(ast.root(), 0), 3);
        if (ast.children(signature).size() != 1 || source.text_of(signature) != text ||
            ast[ast.child(signature, 0)].parameter_kind() != ParameterKind::positional)
            return fail(concat("'", text, "' is not one parameter"));
        Record record = Reader{*list_, source, classify_}.parameter_of(ast.child(signature, 0));
        bool exists = record.targets[0] == self();
        NodeId previous;
        for (const NodeId node : list_->parameters()) {
            const Record& each = at(node);
            exists |= each.targets == record.targets;
            if (each.kind == ParameterKind::variadic_keywords) break;
            previous = node;
            if (each.kind > ParameterKind::positional || each.operands.size() > record.operands.size())
                record.kind = ParameterKind::keyword_only;
        }
        if (exists) return fail(concat("the parameter '", record.targets[0], "' exists already"));
        mention(record.writes);
        signature_.reset();
        return changed(
            list_->add(std::move(record), Listing::root, previous ? list_->next(previous) : at(Listing::root).first));
    }

    /// Keyword arguments count after the positional ones.
    Result<> set_argument(const Node& node, std::size_t index, std::string_view expression) {
        GRAFT_TRY(check(node));
        const Record& record = at(node.id);
        const std::size_t skipped = record.form == Form::call ? 1 : 0;
        if (index >= record.operands.size() - skipped)
            return fail(concat("'", record.name, "' has no argument ", index));
        if (record.form == Form::call && !std::ranges::is_partitioned(record.operands, [](const Operand& each) {
                return each.role != Operand::Role::keyword;
            }))
            return fail(concat("'", record.name, "' unpacks arguments after a keyword"));
        GRAFT_TRY(set_operand(node.id, index + skipped, expression));
        return changed();
    }

    /// Adds it if the call does not have it.
    Result<> set_keyword(const Node& node, std::string_view keyword, std::string_view expression) {
        GRAFT_TRY(check(node));
        const std::vector<Operand>& operands = at(node.id).operands;
        const auto found = std::ranges::find(operands, keyword, &Operand::keyword);
        if (found != operands.end() && !keyword.empty()) {
            GRAFT_TRY(set_operand(node.id, static_cast<std::size_t>(found - operands.begin()), expression));
            return changed();
        }
        if (at(node.id).form != Form::call) return fail(concat("'", at(node.id).name, "' is not a call"));
        GRAFT_TRY(check_name(keyword));
        GRAFT_LET(operand, operand_of(expression, true, list_->symbols));
        mention(operand.reads);
        list_->change(node.id, [&](Record& record) { append_keyword(record, keyword, operand); });
        return changed();
    }

    /// Makes a call call something else.
    Result<> retarget(const Node& node, std::string_view callee) {
        GRAFT_TRY(check(node));
        Record& record = (*list_)[node.id];
        if (record.form != Form::call) return fail(concat("'", record.name, "' is not a call"));
        GRAFT_TRY(set_operand(node.id, 0, callee));
        const NodeType type = classify_(record.path = callee);
        record.type = type == NodeType::unknown ? NodeType::call_function : type;
        return changed();
    }

    /// Assigns one result to another variable. Its readers are not renamed.
    Result<> set_target(const Node& node, std::size_t index, std::string_view name) {
        GRAFT_TRY(check(node));
        const Record& record = at(node.id);
        if (index >= record.targets.size() || record.assignment.empty() || record.form == Form::parameter)
            return fail(concat("'", record.name, "' assigns no target ", index));
        GRAFT_TRY(check_target(name));
        GRAFT_LET(assignment, with_target(record, index, name));
        GRAFT_LET(source, parse(concat(assignment, '0')));
        const Mentions names{source, source.ast.root(), list_->symbols};
        spill(*list_, node.id);
        mention(names.writes);
        mention(names.reads);
        list_->suspects.insert(record.writes.begin(), record.writes.end());
        list_->change(node.id, [&](Record& changing) {
            changing.targets[index] = name;
            changing.assignment = assignment;
            changing.writes = names.writes;
            changing.reads.insert(changing.reads.end(), names.reads.begin(), names.reads.end());
        });
        return changed();
    }

    /// Sets what the function's last `return` gives, or with an index above 0 that element of its tuple.
    Result<Node> set_output(std::size_t index, std::string_view expression) {
        Node last{list_, at(Listing::root).last};
        if (at(last.id).type != NodeType::output) return fail("the function does not end in a 'return'");
        if (at(last.id).operands.empty() && index == 0) {
            GRAFT_LET(operand, operand_of(expression, true, list_->symbols));
            return replace(last, concat("return ", operand.text));
        }
        const NodeId value = at(last.id).operands.empty() ? NodeId{} : at(last.id).operands[0].inner;
        const bool is_element =
            index > 0 && at(value).owner && at(value).name.starts_with("tuple") && at(value).form != Form::call;
        GRAFT_TRY(set_argument(is_element ? Node{list_, value} : last, index, expression));
        return last;
    }

    /// Puts the statements of one side of an `if` in its place. The other side is erased, or else kept under its test.
    Result<> flatten(const Node& node, bool erase_other = true, bool erase_after_return = false) {
        GRAFT_TRY(check(node));
        const NodeId head = list_->head(node.id);
        if (at(head).form != Form::branch) return fail(concat("'", at(node.id).name, "' is not a branch"));
        const NodeId other = node.id == head ? list_->otherwise(head) : head;
        const NodeId owner = at(head).owner;
        const NodeId last = at(node.id).last;
        lift(*list_, node.id, list_->next(other && other != head ? other : node.id));
        if (erase_other || !other) {
            remove_branch(*list_, head);
        } else if (node.id != head) {
            remove(*list_, node.id);
        }
        while (erase_after_return && at(last).form == Form::exit && list_->next(last)) remove(*list_, at(owner).last);
        return changed();
    }

protected:
    Classifier classify_;

private:
    Result<> changed() {
        modified_ = true;
        if (observer_) observer_();
        return {};
    }
    Result<Node> changed(NodeId added) {
        GRAFT_TRY(changed());
        return Node{list_, added};
    }

    /// A temporary that new code names must be written out.
    void mention(const std::vector<Symbol>& names) {
        for (const Symbol name : names) {
            list_->variable_names.reserve(list_->symbols[name]);
            if (const auto found = list_->temporaries.find(name); found != list_->temporaries.end())
                spill(*list_, found->second);
        }
    }

    NodeId put(const Source& source, NodeId owner, NodeId next, std::string_view name) {
        const Mentions names{source, source.ast.root(), list_->symbols};
        mention(names.reads);
        mention(names.writes);
        if (next) spill(*list_, list_->previous(next));
        const NodeId node = Reader{*list_, source, classify_}.statements(owner, next).back();
        if (Record& record = (*list_)[node];
            !name.empty() && record.name != name && !record.name.starts_with(concat(name, '_'))) {
            list_->named.erase(record.name);
            list_->named[record.name = list_->node_names->take(name)] = node;
        }
        return node;
    }

    void remove_whole(NodeId node) {
        if (const NodeId other = list_->otherwise(node)) remove(*list_, other);
        remove(*list_, node);
    }

    Result<> set_operand(NodeId node, std::size_t index, std::string_view expression) {
        GRAFT_LET(operand,
                  operand_of(expression, at(node).enclosed && at(node).operands[index].role != Operand::Role::callee,
                             list_->symbols));
        if (at(node).operands[index].text == operand.text) return {};
        mention(operand.reads);
        // What was written there is still evaluated, as in flat code.
        spill(*list_, at(node).operands[index].inner);
        if (at(node).form == Form::parameter) signature_.reset();
        list_->change(node, [&](Record& record) { replace_operand(record, index, std::move(operand)); });
        return {};
    }

    std::function<void()> observer_;
    Span span_;
    std::string original_;
    /// As it was written, until a parameter is edited.
    std::optional<std::string> signature_;
    bool modified_ = false;
};

}  // namespace graft::py::edit
