// opt-19 -load-pass-plugin llvm-peepholes.so -passes=graft -pass-remarks=graft -pass-remarks-missed=graft

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>

#include "rules.hpp"

namespace peepholes {
namespace {

constexpr const char* pass_name = "graft";

template <class Remark>
void remark(llvm::Function& function, const std::string& rule, Span place, const std::string& message) {
    llvm::DISubprogram* scope = function.getSubprogram();
    const llvm::DebugLoc location =
        scope != nullptr ? llvm::DILocation::get(function.getContext(), place.begin, place.end, scope) : nullptr;
    Remark said{pass_name, rule, location, &function.getEntryBlock()};
    function.getContext().diagnose(said << concat(rule, " in ", function.getName().str(), message));
}

struct Pass : llvm::PassInfoMixin<Pass> {
    static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) {
        llvm::LLVMContext& context = function.getContext();
        const bool explain = context.getDiagHandlerPtr()->isAnyRemarkEnabled(pass_name);
        FunctionTree tree{function};
        const Result<Report> report = rewrite(tree, pack, {.explain = explain});
        if (!report) {
            context.emitError(report.error().message);
            return llvm::PreservedAnalyses::none();
        }
        for (const Rewrite& each : report->rewrites)
            remark<llvm::OptimizationRemark>(function, each.rule, each.span, "");
        for (const Refusal& each : report->refusals)
            remark<llvm::OptimizationRemarkMissed>(function, each.rule, each.span, concat(": ", each.message));
        return report->total == 0 ? llvm::PreservedAnalyses::all()
                                  : llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
    }
};

bool add_pass(llvm::StringRef name, llvm::FunctionPassManager& passes,
              llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
    if (name == pass_name) passes.addPass(Pass{});
    return name == pass_name;
}

}  // namespace
}  // namespace peepholes

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, peepholes::pass_name, "1",
            [](llvm::PassBuilder& builder) { builder.registerPipelineParsingCallback(peepholes::add_pass); }};
}
