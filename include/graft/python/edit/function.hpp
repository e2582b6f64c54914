#pragma once

#include <graft/python/edit/function_view.hpp>
#include <graft/python/edit/operands.hpp>
#include <graft/python/edit/read_statements.hpp>
#include <graft/python/edit/spill.hpp>

namespace graft::py::edit {

/// Edits a function by name. Its text and its edges come from the same records, so they cannot disagree.
/// An edit that fails changes nothing.
class Function : public FunctionView {
public:
    /// `definition` is a FunctionDef. Functions that share `names` give their nodes distinct names.
    Function(const Source& source, AstId definition, bool is_method, Classifier classify,
             std::shared_ptr<Namer> names = std::make_shared<Namer>())
        : FunctionView(std::move(names)),
          classify_(std::move(classify)),
          margin_(Reader::indentation(*source.text, source.ast[definition].span.begin)),
          newline_(source.text->find("\r\n") == std::string::npos ? "\n" : "\r\n"),
          span_(Reader{*list_, source, classify_}.function(definition, is_method, Lines{*source.text})),
          original_(span_.in(*source.text)) {}
    Function(const Function&) = delete;
    Function& operator=(const Function&) = delete;
    ~Function() = default;

    /// Called after each edit.
    std::function<void()> observer;

    [[nodiscard]] bool is_modified() const { return modified_; }
    /// The part of the source that `code` stands for. It starts at the first parameter.
    [[nodiscard]] Span span() const { return span_; }
    /// The name of a method's first parameter.
    [[nodiscard]] std::string self() const {
        return at(Listing::root).targets.empty() ? "" : at(Listing::root).targets[0];
    }
    std::string unique_name(std::string_view wanted) { return list_->variable_names.take(wanted); }

    /// It is an error if an edit has left a local variable with no definition.
    Result<std::string> code() const {
        if (!modified_) return original_;
        GRAFT_TRY(check_definitions(suspects_));
        const Printer printer{*list_, newline_};
        const Record& root = at(Listing::root);
        std::string text = concat(new_signature_ ? printer.parameters() : root.path, root.lead, root.trail);
        printer.block(text, Listing::root, margin_);
        return text += closing_comments_;
    }

    /// Inserts statements, and returns the last. `name` is wanted for it.
    Result<Node> insert(const Gap& gap, std::string code, std::string_view name = {}) {
        GRAFT_TRY(check(gap.node));
        const NodeId base = gap.node.id;
        NodeId next = gap.after ? list_->next(base) : base;
        if (at(next).form == Form::parameter) return fail("no node can go before or between parameters");
        if (at(next).form == Form::otherwise) next = gap.after ? list_->next(next) : list_->previous(next);
        GRAFT_LET(source, statements(std::move(code)));
        return put(source, at(base).owner, next, name);
    }
    /// At the end of a block, or of the function before its last `return`.
    Result<Node> append(std::string code, const std::optional<Node>& owner = {}, std::string_view name = {}) {
        if (owner) GRAFT_TRY(check(*owner));
        if (owner && !at(owner->id).owns_block()) return fail("the node has no block");
        GRAFT_LET(source, statements(std::move(code)));
        const NodeId block = owner ? owner->id : Listing::root;
        return put(source, block, at(at(block).last).form == Form::exit ? at(block).last : NodeId{}, name);
    }

    /// Later readers of its targets read the earlier values. A branch or a loop takes its `else` with it.
    Result<> erase(const Node& node) {
        GRAFT_TRY(check(node));
        if (const NodeId other = list_->otherwise(node.id); other && at(node.id).owns_block()) remove(other);
        remove(node.id);
        return changed();
    }

    Result<Node> replace(const Node& node, std::string code, std::string_view name = {}) {
        GRAFT_TRY(check(node));
        if (at(node.id).form == Form::otherwise) return fail("an 'else' cannot be replaced alone");
        if (at(node.id).form == Form::parameter) return fail("a parameter cannot be replaced by a statement");
        GRAFT_LET(added, insert(after(node), std::move(code), name));
        GRAFT_TRY(erase(node));
        return added;
    }

    /// `text` is like `mask` or `mask=None`. It follows the positional ones if Python allows, or else is keyword-only.
    Result<Node> add_parameter(std::string_view text) {
        GRAFT_LET(source, parse(concat("def f(", text, "): pass")));
        const auto parameters = source.ast.children(source.ast.child(source.ast.child(source.ast.root(), 0), 3));
        if (parameters.size() != 1 || source.ast[parameters[0]].parameter_kind() != ParameterKind::positional)
            return fail(concat("'", text, "' is not one parameter"));
        Record record = Reader{*list_, source, classify_}.parameter_of(parameters[0]);
        if (record.targets[0] == self()) return fail(concat("the parameter '", self(), "' exists already"));
        NodeId next;
        for (const NodeId node : list_->within(Listing::root, false)) {
            const Record& each = at(node);
            if (each.form == Form::parameter && each.targets == record.targets)
                return fail(concat("the parameter '", each.targets[0], "' exists already"));
            if (each.form != Form::parameter || each.kind == ParameterKind::variadic_keywords) {
                if (!next) next = node;
            } else if (each.kind > ParameterKind::positional || each.operands.size() > record.operands.size()) {
                record.kind = ParameterKind::keyword_only;
            }
        }
        mention(record.writes);
        new_signature_ = true;
        Node added{list_, list_->add(std::move(record), Listing::root, next)};
        GRAFT_TRY(changed());
        return added;
    }

    /// Keyword arguments count after the positional ones.
    Result<> set_argument(const Node& node, std::size_t index, std::string_view expression) {
        GRAFT_TRY(check(node));
        const Record& record = at(node.id);
        const std::size_t skipped = record.form == Form::call ? 1 : 0;
        if (index >= record.operands.size() - skipped)
            return fail(concat("'", record.name, "' has no argument ", index));
        return set_operand(node.id, index + skipped, expression);
    }

    /// Adds it if the call does not have it.
    Result<> set_keyword(const Node& node, std::string_view keyword, std::string_view expression) {
        GRAFT_TRY(check(node));
        const std::vector<Operand>& operands = at(node.id).operands;
        const auto found = std::ranges::find(operands, keyword, &Operand::keyword);
        if (found != operands.end() && !keyword.empty())
            return set_operand(node.id, static_cast<std::size_t>(found - operands.begin()), expression);
        if (at(node.id).form != Form::call) return fail(concat("'", at(node.id).name, "' is not a call"));
        GRAFT_TRY(parse(concat("f(", keyword, "=0)")));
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
        return {};
    }

    /// Assigns one result to another variable. Its readers are not renamed.
    Result<> set_target(const Node& node, std::size_t index, std::string_view name) {
        GRAFT_TRY(check(node));
        const Record& record = at(node.id);
        if (index >= record.targets.size() || record.assignment.empty() || record.form == Form::parameter)
            return fail(concat("'", record.name, "' assigns no target ", index));
        GRAFT_LET(old, parse(concat(record.assignment, '0')));
        std::size_t seen = 0;
        Span place;
        for (AstId id{1}; id <= old.ast.root() && seen <= index; ++id.index) {
            const Span span = old.ast[id].span;
            if (span.begin >= place.end && old.text_of(id) == record.targets[seen])
                std::tie(place, seen) = std::pair{span, seen + 1};
        }
        const std::string assignment =
            std::string{record.assignment}.replace(place.begin, place.end - place.begin, name);
        GRAFT_LET(source, parse(concat(assignment, '0')));
        const Mentions names{source, source.ast.root(), list_->symbols};
        spill(*list_, node.id);
        mention(names.writes);
        suspects_.insert(record.writes.begin(), record.writes.end());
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
        if (at(last.id).operands.empty() && index == 0) return replace(last, concat("return ", expression));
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
        const NodeId next = list_->next(other && other != head ? other : node.id);
        const std::vector<NodeId> moved = list_->within(node.id, true);
        const NodeId last = at(node.id).last;
        std::vector<NodeId> owners;
        for (const NodeId each : moved) owners.push_back(at(each).owner);
        for (auto each = moved.rbegin(); each != moved.rend(); ++each) list_->unlink(*each);
        for (std::size_t index = 0; index < moved.size(); ++index) {
            const bool is_top = owners[index] == node.id;
            list_->link(moved[index], is_top ? owner : owners[index], is_top ? next : NodeId{});
        }
        if (erase_other || !other) {
            if (const NodeId otherwise = list_->otherwise(head)) remove(otherwise);
            // The test goes too, with whatever is written within it.
            std::vector<NodeId> test;
            for (NodeId each = start_of(*list_, head); each != list_->next(head); each = list_->next(each)) {
                test.push_back(each);
                if (std::exchange((*list_)[each].consumer, {})) list_->temporaries.erase(at(each).writes[0]);
            }
            for (const NodeId each : test) remove(each);
        } else if (node.id != head) {
            remove(node.id);
        }
        while (erase_after_return && at(last).form == Form::exit && list_->next(last)) remove(at(owner).last);
        return changed();
    }

private:
    Result<> changed() {
        modified_ = true;
        if (observer) observer();
        return {};
    }

    static Result<Source> statements(std::string code) {
        GRAFT_LET(source, parse(std::move(code)));
        if (source.ast.children(source.ast.root()).empty()) return fail("the code has no statement");
        return std::move(source);
    }

    /// A temporary that new code names must be written out.
    void mention(const std::vector<Symbol>& names) {
        for (const Symbol name : names) {
            list_->variable_names.reserve(list_->symbols[name]);
            if (const auto found = list_->temporaries.find(name); found != list_->temporaries.end())
                spill(*list_, found->second);
        }
    }

    Result<Node> put(const Source& source, NodeId owner, NodeId next, std::string_view name) {
        const Mentions names{source, source.ast.root(), list_->symbols};
        mention(names.reads);
        mention(names.writes);
        if (next) spill(*list_, list_->previous(next));
        const NodeId node = Reader{*list_, source, classify_}.statements(owner, next).back();
        if (Record& record = (*list_)[node]; !name.empty() && !record.name.starts_with(name)) {
            list_->named.erase(record.name);
            list_->named[record.name = list_->node_names->take(name)] = node;
        }
        GRAFT_TRY(changed());
        return Node{list_, node};
    }

    void remove(NodeId node) {
        spill(*list_, node);
        if (at(list_->previous(node)).consumer) spill(*list_, list_->previous(node));
        std::vector<NodeId> gone = list_->within(node, true);
        gone.insert(gone.begin(), node);
        // The comments around the statement stay.
        std::string comments = at(node).lead;
        if (const std::size_t hash = at(node).trail.find('#'); hash != std::string::npos)
            comments += concat(newline_, margin_of(node), at(node).trail.substr(hash));
        NodeId heir = list_->next(node);
        while (at(heir).consumer) heir = at(heir).consumer;
        const NodeId owner = at(node).owner;
        std::string& kept = heir                     ? (*list_)[heir].lead
                            : owner == Listing::root ? closing_comments_
                                                     : (*list_)[owner].path;
        if (comments.find('#') != std::string::npos) kept.insert(0, comments);
        new_signature_ |= at(node).form == Form::parameter;
        for (auto each = gone.rbegin(); each != gone.rend(); ++each) {
            for (const Symbol name : at(*each).writes) {
                suspects_.insert(name);
                if (at(*each).consumer) list_->temporaries.erase(name);
            }
            list_->named.erase(at(*each).name);
            list_->unlink(*each);
        }
    }

    [[nodiscard]] std::string margin_of(NodeId node) const {
        std::string margin;
        for (NodeId owner = at(node).owner; owner; owner = at(owner).owner) margin.insert(0, at(owner).step);
        return margin_ + margin;
    }

    Result<> set_operand(NodeId node, std::size_t index, std::string_view expression) {
        GRAFT_LET(operand,
                  operand_of(expression, at(node).enclosed && at(node).operands[index].role != Operand::Role::callee,
                             list_->symbols));
        if (at(node).operands[index].text == operand.text) return {};
        mention(operand.reads);
        // What was written there is still evaluated, as in flat code.
        spill(*list_, at(node).operands[index].inner);
        new_signature_ |= at(node).form == Form::parameter;
        list_->change(node, [&](Record& record) {
            Operand& old = record.operands[index];
            if (old.bare) {
                old.before += '(';
                record.tail.insert(0, ")");
            }
            const bool follows_word = !old.before.empty() && old.before.back() >= 'a' && old.before.back() <= 'z';
            old = {old.role, old.keyword, concat(old.before, follows_word ? " " : ""), operand.text, operand.reads};
            old.stable = operand.stable;
        });
        return changed();
    }

    Classifier classify_;
    std::string margin_;
    std::string_view newline_;
    Span span_;
    std::string original_;
    std::string closing_comments_;
    /// Variables that have lost a definition.
    std::unordered_set<Symbol> suspects_;
    bool modified_ = false;
    bool new_signature_ = false;
};

}  // namespace graft::py::edit
