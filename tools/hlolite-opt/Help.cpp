// Prints what is HloLite's before what is MLIR's.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Help.h"

#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

static constexpr llvm::StringLiteral kUsage =
    R"(hlolite-opt reads an XLA dump or MLIR, runs passes on it, and writes it back.

USAGE: hlolite-opt [files or folders] [passes] [options]

  hlolite-opt dump.hlo -async-canonicalize -reduce-decompose -o out.hlo
  hlolite-opt dump.hlo -extract='name=fusion.12 height=2' -strip-metadata
  hlolite-opt dump.hlo -report-data-movement -o /dev/null
  hlolite-opt dumps/ -hlolite-codegen-prepare -o rewritten/

Options:
)";

static constexpr llvm::StringLiteral kMlirOptions = R"(
MLIR's passes, like -canonicalize and -view-op-graph, and its options work too:
  -o <file>                     - Write there, not to stdout; it may be the input
  -o <folder>                   - Write each module of the inputs there, under its name
  --pass-pipeline=<pipeline>    - Passes as one text, like 'builtin.module(extract{name=dot.3})'
  --load-pass-plugin=<file>     - Load passes; name them in --pass-pipeline
  --mlir-print-ir-after-all     - Show the module after each pass
  --mlir-pass-statistics        - Show what each pass did
  --mlir-timing                 - Show where the time went
  --version                     - Show the versions of HloLite and LLVM
  --help-list                   - List all passes and options
)";

void hlolite::printHelp(ArrayRef<const llvm::cl::Option *> ownOptions) {
  constexpr size_t kColumn = 34;
  llvm::outs() << kUsage;
  for (const llvm::cl::Option *option : ownOptions)
    option->printOptionInfo(kColumn);
  llvm::outs() << '\n';
  printRegisteredPasses();
  llvm::outs() << "\nPipelines:\n";
  PassPipelineInfo::lookup("hlolite-codegen-prepare")
      ->printHelpStr(/*indent=*/2, /*descIndent=*/42);
  llvm::outs() << kMlirOptions;
}
