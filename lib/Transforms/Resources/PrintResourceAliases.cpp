// Shows the result of ResourceAliasAnalysis.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HloLite/Analysis/ResourceAliasAnalysis.h"
#include "HloLite/Support/Messages.h"
#include "HloLite/Transforms/Passes.h"
#include "mlir/IR/AsmState.h"
#include "llvm/Support/InterleavedRange.h"

namespace mlir::hlolite {
#define GEN_PASS_DEF_PRINTRESOURCEALIASESPASS
#include "Transforms/CountingPasses.inc"
} // namespace mlir::hlolite

using namespace mlir;
using namespace mlir::hlolite;

namespace {

struct PrintResourceAliases
    : counting::PrintResourceAliasesPassBase<PrintResourceAliases> {
  void runOnOperation() override;
};

/// Prints values under the names that they have in the printed module.
class Report {
public:
  Report(ModuleOp module, const ResourceAliasAnalysis &aliases, raw_ostream &os)
      : aliases(aliases), os(os),
        state(module, OpPrintingFlags().assumeVerified()) {}

  void printResource(const ResourceInfo &resource);
  void printFunction(func::FuncOp function);

private:
  void printName(const ResourceHandle &handle);
  void printPlace(Value value);
  void printHandles(ValueRange values, func::FuncOp function);

  const ResourceAliasAnalysis &aliases;
  raw_ostream &os;
  AsmState state;
  func::FuncOp lastHeading;
};

} // namespace

void Report::printName(const ResourceHandle &handle) {
  if (!handle.container.empty())
    os << "container(" << quote(handle.container) << ") ";
  os << "name(" << quote(handle.name) << ")";
  if (!handle.device.empty())
    os << " device(" << quote(handle.device) << ")";
}

void Report::printPlace(Value value) {
  if (!value)
    return;
  os << ", ";
  value.printAsOperand(os, state);
  os << " in "
     << SymbolRefAttr::get(
            value.getParentRegion()->getParentOfType<func::FuncOp>());
}

void Report::printResource(const ResourceInfo &resource) {
  switch (resource.kind) {
  case ResourceInfo::Kind::Named:
    return printName(resource.handle);
  case ResourceInfo::Kind::Anonymous:
    os << "anonymous";
    break;
  case ResourceInfo::Kind::OpInstance:
    os << "op instance";
    break;
  case ResourceInfo::Kind::Argument:
    os << "argument";
    break;
  }
  printPlace(resource.firstHandle);
}

void Report::printHandles(ValueRange values, func::FuncOp function) {
  for (Value value : values)
    aliases.forEachHandle(value, [&](ArrayRef<int64_t> path) {
      if (std::exchange(lastHeading, function) != function)
        os << SymbolRefAttr::get(function) << "\n";
      value.printAsOperand(os.indent(2), state);
      for (int64_t index : path)
        os << "[" << index << "]";
      if (std::optional<ArrayRef<int64_t>> ids = aliases.getIds(value, path))
        os << ": {" << llvm::interleaved(*ids) << "}\n";
      else
        os << ": unknown\n";
    });
}

void Report::printFunction(func::FuncOp function) {
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    printHandles(op->getResults(), function);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        printHandles(block.getArguments(), function);
  });
}

void PrintResourceAliases::runOnOperation() {
  ModuleOp module = getOperation();
  if (failed(verifyResourceTypes(module)))
    return signalPassFailure();
  auto &aliases = getAnalysis<ResourceAliasAnalysis>();
  llvm::buffer_ostream os(messages());
  Report report(module, aliases, os);
  for (auto [id, resource] : llvm::enumerate(aliases.getResources())) {
    os << "resource " << id << ": ";
    report.printResource(resource);
    os << "\n";
  }
  for (auto function : module.getOps<func::FuncOp>())
    report.printFunction(function);
  markAllAnalysesPreserved();
}
