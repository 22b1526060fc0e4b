// Cuts the source line of a diagnostic down to a screen's width.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Diagnostics.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::hlolite;

static bool isShown(DiagnosticSeverity severity, VerbosityLevel level) {
  switch (severity) {
  case DiagnosticSeverity::Warning:
    return level != VerbosityLevel::ErrorsOnly;
  case DiagnosticSeverity::Remark:
    return level == VerbosityLevel::ErrorsWarningsAndRemarks;
  default:
    return true;
  }
}

DiagnosticPrinter::DiagnosticPrinter(llvm::SourceMgr &sources,
                                     MLIRContext *context,
                                     const MlirOptMainConfig &config)
    : SourceMgrDiagnosticHandler(sources, context) {
  setHandler([this, &config](Diagnostic &diagnostic) {
    if (!isShown(diagnostic.getSeverity(),
                 config.getDiagnosticVerbosityLevel()))
      return;
    print(diagnostic);
    if (config.shouldShowNotes())
      for (Diagnostic &note : diagnostic.getNotes())
        print(note);
  });
}

void DiagnosticPrinter::print(Diagnostic &diagnostic) {
  if (isa<UnknownLoc>(diagnostic.getLocation()) &&
      diagnostic.getSeverity() == DiagnosticSeverity::Error) {
    llvm::WithColor::error(os) << diagnostic << "\n";
    return;
  }
  auto place = dyn_cast<FileLineColLoc>(diagnostic.getLocation());
  const llvm::MemoryBuffer *file = mgr.getMemoryBuffer(mgr.getMainFileID());
  SMLoc start =
      place && place.getFilename() == file->getBufferIdentifier()
          ? mgr.FindLocForLineAndColumn(mgr.getMainFileID(), place.getLine(), 1)
          : SMLoc();
  if (!start.isValid() || place.getColumn() == 0)
    return emitDiagnostic(diagnostic.getLocation(), diagnostic.str(),
                          diagnostic.getSeverity());
  emitDiagnostic(place, diagnostic.str(), diagnostic.getSeverity(),
                 /*displaySourceLine=*/false);

  constexpr size_t kBefore = 60, kWidth = 160;
  size_t column = place.getColumn() - 1;
  size_t skipped = column > kWidth - kBefore ? column - kBefore : 0;
  StringRef line = file->getBuffer()
                       .drop_front(start.getPointer() - file->getBufferStart())
                       .substr(skipped, kWidth + 2)
                       .take_until([](char c) { return c == '\n'; })
                       .rtrim('\r');
  std::string shown = line.take_front(kWidth).str();
  // Keeps the caret in its column, and a binary file off the terminal.
  llvm::replace(shown, '\t', ' ');
  std::replace_if(shown.begin(), shown.end(), std::not_fn(llvm::isPrint), '?');
  os << shown << (line.size() > kWidth ? "...\n" : "\n");
  os.indent(column - skipped) << "^\n";
}
