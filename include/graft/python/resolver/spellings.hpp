#pragma once

#include <array>
#include <deque>
#include <graft/python/dialect.hpp>
#include <graft/python/resolver/sort.hpp>
#include <graft/support/result.hpp>
#include <utility>

namespace graft::py {

/// One operation and all the ways to write it. The table keeps views of these texts.
struct Row {
    /// Separated by `;`, the first of them a dotted name:
    ///     torch.mul           a function            .mul    a method; `.mul_` works in place
    ///     *  *=               operators             torch.nn.GELU(approximate='none')()    a layer
    /// A function or a method may be followed by parameters of its own. A layer has its constructor's, then its call's;
    /// `()` for the call means the operation's first.
    std::string_view spellings;
    /// As in Python, with literal defaults. With another value than its default, a parameter marked `!` makes the call
    /// something else, as `out` does. A closing `...` allows any further arguments, which no pattern then matches.
    /// `dim|axis` takes either keyword. In a spelling's own list, `axis:dim` is its name for the operation's `dim`.
    std::string_view parameters;
    /// Without `aliases`, the result is fresh.
    Effects effects = Effects::raises;
    Sort result = Sort::tensor;
};

/// Effects and parameters that many rows share.
namespace row {
inline constexpr Effects fresh = Effects::raises;
inline constexpr Effects view = Effects::raises | Effects::aliases;
/// Draws random numbers or updates statistics, but its result is its own.
inline constexpr Effects stateful = Effects::raises | Effects::reads | Effects::writes;
inline constexpr std::string_view anything = "input, ...";
}  // namespace row

/// What every table knows of Python itself: the arithmetic that goes into a constant or a scale.
inline constexpr auto python_rows = std::to_array<Row>({
    {"math.sqrt", "x", row::fresh, Sort::number},
    {"numpy.sqrt", "x", row::fresh, Sort::unknown},
    {"math.pow", "x, y", row::fresh, Sort::number},
    {"builtins.float", "x", row::fresh, Sort::number},
    {"builtins.int", "x", row::fresh, Sort::number},
    {"builtins.len", "obj", row::fresh, Sort::number},
    {"builtins.abs", "x", row::fresh, Sort::unknown},
});

inline constexpr std::size_t max_parameters = 12;

struct Signature {
    struct Entry {
        std::string_view name;
        /// Empty if the argument is required.
        std::string_view fallback;
        bool keyword_only = false;
        bool pinned = false;
        std::string_view other_name{};
        /// The parameter of the operation that it stands for.
        std::string_view means{};
    };
    std::vector<Entry> entries;
    bool open = false;

    explicit Signature(std::string_view text = {}) {
        bool keyword_only = false;
        for (std::string_view part : split(text, ',')) {
            keyword_only |= part == "*";
            open |= part == "...";
            if (part == "*" || part == "...") continue;
            const bool pinned = part.starts_with('!');
            part.remove_prefix(pinned ? 1 : 0);
            const std::string_view fallback = cut(part, '=');
            const std::string_view means = cut(part, ':');
            const std::string_view other_name = cut(part, '|');
            entries.push_back({part, fallback, keyword_only, pinned, other_name, means.empty() ? part : means});
        }
    }

    /// The number of entries if there is no such name.
    [[nodiscard]] std::size_t find(std::string_view name) const {
        std::size_t index = 0;
        while (index < entries.size() && entries[index].name != name && entries[index].other_name != name) ++index;
        return index;
    }

private:
    /// Takes what follows `mark` off the end of `text`.
    static std::string_view cut(std::string_view& text, char mark) {
        const std::size_t at = text.find(mark);
        return at == std::string_view::npos ? "" : std::exchange(text, text.substr(0, at)).substr(at + 1);
    }
};

struct Operation {
    /// Its dotted names, the main one first, and its operator.
    std::vector<std::string_view> names;
    /// The last parts of its names, and its methods.
    std::vector<std::string_view> identifiers;
    Signature signature;
    Effects effects = Effects::none;
    Sort result = Sort::unknown;
    std::vector<Operator> operators{};
    /// Nearly every question gets a no, and these bits tell most of them at once.
    std::uint64_t endings = 0;

    static std::uint64_t ending_of(std::string_view name) {
        return name.empty() ? 0 : std::uint64_t{1} << (name.back() & 63);
    }

    /// `.square` stands for the operation that any framework calls so.
    [[nodiscard]] bool answers_to(std::string_view name) const {
        if ((endings & ending_of(name)) == 0) return false;
        if (name.starts_with('.'))
            return std::find(identifiers.begin(), identifiers.end(), name.substr(1)) != identifiers.end();
        return std::find(names.begin(), names.end(), name) != names.end();
    }
};

struct Spelling {
    enum class Form : std::uint8_t { function, method, layer, op, in_place_op };

    const Operation* operation = nullptr;
    Form form = Form::function;
    bool in_place = false;
    Signature signature;
    Signature constructor;
    /// The next that is written the same way: two frameworks can have a method of one name.
    SpellingId alternative;

    [[nodiscard]] Effects effects() const { return in_place ? Effects::unknown : operation->effects; }
};

/// A package whose import loads all the modules that its rows name.
struct Framework {
    /// The module that has its layers, the last names of the classes that networks are built from, and the method that
    /// calling one runs.
    struct Layers {
        std::string_view module, base, sequence, list, dictionary, entry;
    };

    std::string_view package;
    /// The class whose methods the table has.
    std::string_view tensor{};
    Layers layers{};
    /// Modules, and the names that they are usually imported under.
    std::vector<std::pair<std::string_view, std::string_view>> customary_names{};
    /// Modules, and other modules that hold the same layers. It applies to the rows that are added after it.
    std::vector<std::pair<std::string_view, std::string_view>> layers_also_in{};
};

class Spellings {
public:
    Spellings() {
        for (const Row& row : python_rows) (void)add(row);
    }
    Spellings(const Spellings&) = delete;
    Spellings& operator=(const Spellings&) = delete;
    ~Spellings() = default;

    void add(Framework framework) { frameworks_.push_back(std::move(framework)); }

    Result<> add(const Row& row) {
        Operation& operation =
            operations_.emplace_back(Operation{{}, {}, Signature{row.parameters}, row.effects, row.result});
        for (const std::string_view text : split(row.spellings, ';')) GRAFT_TRY(add_spelling(operation, text));
        if (operation.names.empty()) return fail(concat("the operation '", row.spellings, "' has no dotted name"));
        return {};
    }

    /// A further way to write a known operation.
    Result<> extend(std::string_view name, std::string_view spelling) {
        const Operation* known = operation(name);
        for (Operation& each : operations_) {
            if (&each == known) return add_spelling(each, spelling);
        }
        return fail(concat("no operation is called '", name, "'"));
    }

    /// Text for a row that is made at run time. It lasts as long as the table.
    std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

    [[nodiscard]] const Spelling& operator[](SpellingId id) const { return spellings_[id.index - 1]; }
    [[nodiscard]] const std::deque<Operation>& operations() const { return operations_; }
    [[nodiscard]] std::span<const Framework> frameworks() const { return frameworks_; }

    /// Whether any dotted name or method ends in this.
    [[nodiscard]] bool has_identifier(std::string_view name) const {
        return static_cast<bool>(identifiers_.find(name));
    }

    [[nodiscard]] SpellingId find(Operator op, bool in_place) const {
        return operators_[in_place ? 1 : 0][static_cast<std::size_t>(op)];
    }
    /// `key` is a dotted name, a method's name or an operator.
    [[nodiscard]] SpellingId find(Spelling::Form form, std::string_view key) const {
        return indexes_[static_cast<std::size_t>(form)][keys_.find(key)];
    }

    [[nodiscard]] const Operation* operation(std::string_view name) const {
        const SpellingId function = find(Spelling::Form::function, name);
        const SpellingId id = function ? function : find(Spelling::Form::layer, name);
        return id ? (*this)[id].operation : nullptr;
    }

    [[nodiscard]] const Framework* framework_of(std::string_view path) const {
        for (const Framework& framework : frameworks_) {
            if (is_under(path, framework.package)) return &framework;
        }
        return nullptr;
    }

private:
    Result<> add_spelling(Operation& operation, std::string_view text) {
        using Form = Spelling::Form;
        std::string_view key = text.substr(0, text.find('('));
        std::vector<Signature> lists;
        for (std::string_view rest = text.substr(key.size()); !rest.empty(); rest.remove_prefix(rest.find(')') + 1)) {
            if (!rest.starts_with('(') || rest.find(')') == std::string_view::npos)
                return fail(concat("cannot read the spelling '", text, "'"));
            lists.emplace_back(rest.substr(1, rest.find(')') - 1));
        }
        Spelling spelling{
            &operation, Form::function, false, lists.empty() ? operation.signature : lists.back(), Signature{}, {}};
        if (key.starts_with('.')) {
            key.remove_prefix(1);
            spelling.form = Form::method;
            spelling.in_place = key.ends_with('_');
        } else if (key.find('.') == std::string_view::npos) {
            spelling.in_place = binary_operator(key) == Operator::none;
            key.remove_suffix(spelling.in_place && key.ends_with('=') ? 1 : 0);
            if (binary_operator(key) == Operator::none) {
                return fail(concat("'", text, "' is no dotted name, method or operator"));
            }
            spelling.form = spelling.in_place ? Form::in_place_op : Form::op;
            operation.operators.push_back(binary_operator(key));
        } else if (lists.size() == 2) {
            spelling.form = Form::layer;
            spelling.constructor = lists.front();
            if (spelling.signature.entries.empty() && !operation.signature.entries.empty()) {
                spelling.signature.entries = {operation.signature.entries.front()};
            }
        }
        for (const Signature* signature : {&spelling.signature, &spelling.constructor, &operation.signature}) {
            if (signature->entries.size() > max_parameters)
                return fail(concat("'", text, "' has more than ", max_parameters, " parameters"));
        }
        enter(operation, key, spelling);
        const Framework* framework = spelling.form == Form::layer ? framework_of(key) : nullptr;
        for (std::size_t index = 0; framework != nullptr && index < framework->layers_also_in.size(); ++index) {
            const auto& [home, other] = framework->layers_also_in[index];
            if (key == concat(home, '.', last_part(key)))
                enter(operation, keep(concat(other, '.', last_part(key))), spelling);
        }
        return {};
    }

    void enter(Operation& operation, std::string_view key, Spelling spelling) {
        if (spelling.form != Spelling::Form::method) operation.names.push_back(key);
        if (std::count(operation.identifiers.begin(), operation.identifiers.end(), last_part(key)) == 0)
            operation.identifiers.push_back(last_part(key));
        identifiers_.borrow(last_part(key));
        operation.endings |= Operation::ending_of(key);
        const SpellingId id{spellings_.size() + 1};
        spelling.alternative =
            std::exchange(indexes_[static_cast<std::size_t>(spelling.form)].at(keys_.borrow(key)), id);
        if (spelling.form >= Spelling::Form::op)
            operators_[spelling.in_place ? 1 : 0][static_cast<std::size_t>(binary_operator(key))] = id;
        spellings_.push_back(std::move(spelling));
    }

    std::vector<Framework> frameworks_;
    std::deque<std::string> texts_;
    std::deque<Operation> operations_;
    std::vector<Spelling> spellings_;
    Symbols keys_{512};
    Symbols identifiers_{256};
    /// For each form, the latest spelling of each key.
    std::array<SideTable<Symbol, SpellingId>, 5> indexes_;
    std::array<std::array<SpellingId, operators.size()>, 2> operators_{};
};

}  // namespace graft::py
