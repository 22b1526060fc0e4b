// Text and output for reports and pictures.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Transforms/Inspect/Reporting.h"

#include "HloLite/Support/Files.h"
#include "HloLite/Support/Messages.h"

using namespace mlir;

LogicalResult hlolite::writeReport(StringRef output, MLIRContext *context,
                                   function_ref<void(raw_ostream &)> print) {
  std::string text;
  llvm::raw_string_ostream buffer(text);
  print(buffer);
  if (output.empty()) {
    messages() << text;
    return success();
  }
  if (llvm::Error error = writeFile(output, text))
    return emitError(UnknownLoc::get(context), toString(std::move(error)));
  return success();
}

LogicalResult hlolite::writeReport(StringRef output, StringRef format,
                                   MLIRContext *context,
                                   const ReportForms &forms) {
  if (format == "table")
    return writeReport(output, context, forms.table);
  if (format == "svg" && forms.svg)
    return writeReport(output, context, forms.svg);
  if (format != "json")
    return emitError(UnknownLoc::get(context))
           << "the format of the report must be "
           << (forms.svg ? "table, json or svg" : "table or json") << ", not "
           << format;
  return writeReport(output, context, [&](raw_ostream &os) {
    llvm::json::OStream json(os, /*IndentSize=*/2);
    json.object([&] { forms.json(json); });
    os << '\n';
  });
}

size_t hlolite::countListed(size_t count, int64_t top,
                            std::optional<size_t> byDefault) {
  size_t limit = top < 0 ? byDefault.value_or(count) : top == 0 ? count : top;
  return std::min(count, limit);
}
