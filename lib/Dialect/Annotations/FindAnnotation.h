// The lookup that nearly each walk makes for each op.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_LIB_DIALECT_ANNOTATIONS_FINDANNOTATION_H
#define HLOLITE_LIB_DIALECT_ANNOTATIONS_FINDANNOTATION_H

#include "mlir/IR/Operation.h"

namespace mlir::hlolite {

/// Like getDiscardableAttr, but a linear scan, which is faster for so few.
inline Attribute findAnnotation(Operation *op, StringRef name) {
  for (NamedAttribute attr : op->getRawDictionaryAttrs().getValue())
    if (attr.getName().getValue() == name)
      return attr.getValue();
  return nullptr;
}

} // namespace mlir::hlolite

#endif // HLOLITE_LIB_DIALECT_ANNOTATIONS_FINDANNOTATION_H
