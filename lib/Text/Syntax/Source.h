// What saving and pasting do to HLO text.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_LIB_TEXT_SYNTAX_SOURCE_H
#define HLOLITE_LIB_TEXT_SYNTAX_SOURCE_H

#include "mlir/Support/LLVM.h"

#include <string>

namespace mlir::hlolite {

/// `text` with carriage returns only in its strings, and with blanks for its
/// log prefixes, so that lines and columns stay. Uses `storage` if it must.
StringRef cleanSource(StringRef text, std::string &storage);

/// Why a file that starts with `text` is no text, or "".
StringRef explainBinary(StringRef text);

/// Whether `text` starts like a file that XLA dumps beside a module.
bool isXlaReport(StringRef text);

/// Why a file that starts with `text` is no HLO text at all, or "".
StringRef explainFile(StringRef text);

/// What has happened to the text if `rest` starts where a token should, or "".
StringRef explainCharacter(StringRef rest);

} // namespace mlir::hlolite

#endif // HLOLITE_LIB_TEXT_SYNTAX_SOURCE_H
