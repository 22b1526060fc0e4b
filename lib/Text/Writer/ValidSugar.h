// Where `foo-start` and `foo-done` still say what the IR does.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_LIB_TEXT_WRITER_VALIDSUGAR_H
#define HLOLITE_LIB_TEXT_WRITER_VALIDSUGAR_H

#include "HloLite/Dialect/Ops.h"
#include "Text/Syntax/Keys.h"

namespace mlir::hlolite {

class ValidSugar {
public:
  /// Whether `start` was spelled as `foo-start`, and that can say all there is
  /// to say about `callee`, which nothing else calls.
  bool absorb(func::FuncOp callee, AsyncStartOp start);
  /// Steps must come in the order of their block, and after their callee.
  void addStep(InstructionOpInterface op);

  /// The sugar that `op` was spelled with, unless it has become untrue.
  std::optional<Sugar> find(Operation *op) const {
    auto found = sugars.find(op);
    return found == sugars.end() ? std::nullopt : std::optional(found->second);
  }
  /// The `foo` of an op that is written as `foo-start`, or null.
  Operation *getWrapped(Operation *op) const { return wrappedOps.lookup(op); }

private:
  struct Wrapped {
    const OpSpec *spec = nullptr;
    /// Null if the start is out of sight.
    InstructionOpInterface op = nullptr;
  };

  DenseMap<Operation *, Operation *> wrappedOps;
  DenseMap<Value, Wrapped> wrappedByState;
  DenseMap<Operation *, Sugar> sugars;
};

} // namespace mlir::hlolite

#endif // HLOLITE_LIB_TEXT_WRITER_VALIDSUGAR_H
