// Many files in one process.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_TOOLS_HLOLITE_OPT_BATCH_H
#define HLOLITE_TOOLS_HLOLITE_OPT_BATCH_H

#include "Driver.h"

namespace mlir::hlolite {

/// Whether there are several inputs, or a folder at either end.
bool isBatch(ArrayRef<std::string> inputs, StringRef output);

/// Does `job` on each module among `inputs`, on all cores. Goes on past one
/// that fails, and then fails at the end.
LogicalResult runOnBatch(const Job &job, ArrayRef<std::string> inputs,
                         StringRef outputFolder);

} // namespace mlir::hlolite

#endif // HLOLITE_TOOLS_HLOLITE_OPT_BATCH_H
