#pragma once

#include <functional>
#include <graft/io/pipeline.hpp>

namespace graft::tool {

/// One form of output, whatever its emitter's type.
template <class Document>
struct Form {
    std::string name = "source";
    bool keeps_untouched = false;
    std::function<Result<std::string>(const Document&, Report&)> write{};

    template <Emitter<Document> E>
    static void add(std::vector<Form>& forms, E emitter) {
        Form& form = forms.emplace_back(Form{.keeps_untouched = graft::keeps_untouched(emitter)});
        if constexpr (requires { E::name; }) form.name = E::name;
        form.write = [emitter](const Document& document, Report& report) {
            return emit_reporting(emitter, document, report);
        };
    }
    template <class... Each>
    static void add([[maybe_unused]] std::vector<Form>& forms, Emitters<Each...> /*emitters*/) {
        (add(forms, Each{}), ...);
    }

    Result<std::string> emit(const Document& document, Report& report) const { return write(document, report); }
    Result<std::string> emit(const Document& document) const {
        Report ignored;
        return write(document, ignored);
    }
};

}  // namespace graft::tool
