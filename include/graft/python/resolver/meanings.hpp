#pragma once

#include <deque>
#include <graft/python/resolver/names.hpp>
#include <graft/python/resolver/project.hpp>

namespace graft::py {

struct Question {
    const void* about = nullptr;
    Symbol name{};

    explicit operator bool() const { return static_cast<bool>(name); }
    bool operator==(const Question&) const = default;
};

}  // namespace graft::py

template <>
struct std::hash<graft::py::Question> {
    std::size_t operator()(const graft::py::Question& question) const noexcept {
        return std::hash<const void*>{}(question.about) + (std::size_t{question.name.index} * 7919);
    }
};

namespace graft::py {

/// Owns the static resolver's answers, and remembers which question each one is for.
class Meanings {
public:
    /// Asks once. A question that depends on its own answer, or on too many others, gets none.
    template <class Ask>
    const Meaning* remembered(const void* about, std::string_view name, Ask ask) {
        const Question question{about, symbol_of(name)};
        if (const Answer known = answers_[question]; known.was_asked || depth_ == max_depth) return known.meaning;
        answers_.at(question).was_asked = true;
        ++depth_;
        const Meaning* answer = ask();
        --depth_;
        return answers_.at(question).meaning = answer;
    }

    const Meaning* make(Meaning meaning) { return &meanings_.emplace_back(std::move(meaning)); }
    /// The subject is a module, or a class in one.
    const Meaning* make(Meaning meaning, Project::Class subject) {
        meaning.subject = &subjects_.emplace_back(subject);
        return make(std::move(meaning));
    }
    const Meaning* of_sort(Sort sort) { return sort == Sort::unknown ? nullptr : make({.sort = sort}); }
    /// Something outside the given files.
    const Meaning* external(std::string_view path) {
        return remembered(nullptr, path, [&] { return make({.is = Meaning::Is::named, .path = std::string{path}}); });
    }

    static const Project::Class* subject_of(const Meaning* meaning) {
        return meaning != nullptr ? static_cast<const Project::Class*>(meaning->subject) : nullptr;
    }

    /// What is true of a value that may be any of these.
    const Meaning* agreed(const std::vector<const Meaning*>& all) {
        const Meaning* common = all.empty() ? nullptr : all[0];
        for (const Meaning* each : all) common = agreed(common, each);
        return common;
    }

    /// The same, for when the object may have been changed or be shared with other code.
    const Meaning* without_children(const Meaning* meaning) {
        if (meaning == nullptr || !meaning->children) return meaning;
        Meaning copy = *meaning;
        copy.children.reset();
        return make(std::move(copy));
    }

    /// The same, for one of many objects that its call makes.
    const Meaning* without_construction(const Meaning* meaning) {
        if (meaning == nullptr || !meaning->construction) return meaning;
        Meaning copy = *meaning;
        copy.construction.reset();
        if (copy.children) {
            for (Meaning::Child& child : *copy.children) child.meaning = without_construction(child.meaning);
        }
        return make(std::move(copy));
    }

private:
    static constexpr int max_depth = 200;

    struct Answer {
        const Meaning* meaning = nullptr;
        bool was_asked = false;
    };

    Symbol symbol_of(std::string_view name) {
        if (const Symbol known = texts_.find(name)) return known;
        char* const copy = static_cast<char*>(arena_.allocate(name.size() + 1, 1));
        return texts_.borrow({copy, std::copy(name.begin(), name.end(), copy)});
    }

    const Meaning* agreed(const Meaning* a, const Meaning* b) {
        if (a == b || (a != nullptr && b != nullptr && *a == *b)) return a;
        if (a == nullptr || b == nullptr) return of_sort((a != nullptr ? a : b)->sort);
        if (a->is != Meaning::Is::instance || b->is != a->is || a->path != b->path || a->subject != b->subject)
            return of_sort(a->sort | b->sort);
        Meaning common = *a;
        common.construction.reset();
        common.children.reset();
        const auto same_keyword = [](const auto& x, const auto& y) { return x.keyword == y.keyword; };
        if (!std::equal(a->arguments.begin(), a->arguments.end(), b->arguments.begin(), b->arguments.end(),
                        same_keyword)) {
            common.arguments = {{std::string{any_name}, {}}};
            return make(std::move(common));
        }
        for (std::size_t index = 0; index < common.arguments.size(); ++index) {
            if (a->arguments[index] != b->arguments[index]) common.arguments[index].literal.clear();
        }
        return make(std::move(common));
    }

    Symbols texts_{128};
    /// Nothing is freed before the end, and most answers are small.
    std::pmr::monotonic_buffer_resource arena_{16384};
    std::pmr::deque<Meaning> meanings_{&arena_};
    std::pmr::deque<Project::Class> subjects_{&arena_};
    FlatMap<Question, Answer> answers_;
    int depth_ = 0;
};

}  // namespace graft::py
