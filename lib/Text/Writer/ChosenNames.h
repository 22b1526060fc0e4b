// The name under which each computation and line is written.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_LIB_TEXT_WRITER_CHOSENNAMES_H
#define HLOLITE_LIB_TEXT_WRITER_CHOSENNAMES_H

#include "HloLite/Analysis/Computations.h"
#include "HloLite/Analysis/Names.h"

namespace mlir::hlolite {

/// Each keeps its own name if HLO can spell that and, for a line, if no
/// parameter or earlier line of its computation has it. Any other gets a fresh
/// one.
class ChosenNames {
public:
  ChosenNames(ModuleOp module, const Computations &computations);

  void beginComputation() { taken.clear(); }
  /// `marker` may be null.
  StringRef addParameter(Value parameter, Operation *marker);
  /// Names the lines of `op`. One that is not added keeps the name that it has.
  void addOp(Operation *op);
  void endComputation();

  StringRef ofComputation(func::FuncOp computation) const;
  /// The line that holds the results of a call, or the operands of a return, if
  /// there is not just one.
  StringRef ofTuple(Operation *op) const;
  /// `op` defines or marks `value`, and may be null for a parameter.
  StringRef ofValue(Value value, Operation *op) const;

private:
  bool keep(StringAttr given);
  StringRef rename(const void *line, StringAttr given, StringRef fallback);
  void addInstruction(Operation *op);

  bool isFromHlo;
  MLIRContext *context;
  Names names;
  /// In the computation being added.
  DenseSet<StringAttr> taken;
  /// These yield a name to an instruction that was here before them.
  SmallVector<Operation *> inlined;
  /// By op or by value.
  DenseMap<const void *, StringRef> fresh;
};

/// `name`, with `_` for each character that HLO does not have in a name.
std::string makeIdentifier(StringRef name);

} // namespace mlir::hlolite

#endif // HLOLITE_LIB_TEXT_WRITER_CHOSENNAMES_H
