// A quick `hasTrait` for walks over whole modules.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_LIB_DIALECT_OPS_TRAITCACHE_H
#define HLOLITE_LIB_DIALECT_OPS_TRAITCACHE_H

#include "mlir/IR/Operation.h"

namespace mlir::hlolite {

/// MLIR goes through all traits of an op each time that it is asked for one.
template <template <typename> class... Traits>
class TraitCache {
public:
  /// Whether `op` has any of the traits.
  bool operator()(Operation *op) {
    if (auto found = answers.find(op->getName()); found != answers.end())
      return found->second;
    return answers[op->getName()] = (op->hasTrait<Traits>() || ...);
  }

private:
  DenseMap<OperationName, bool> answers;
};

} // namespace mlir::hlolite

#endif // HLOLITE_LIB_DIALECT_OPS_TRAITCACHE_H
