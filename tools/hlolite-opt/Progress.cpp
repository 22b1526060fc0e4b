// Keeps messages in order, and a count on the last line of a terminal.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Progress.h"

#include "HloLite/Support/Unicode.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::hlolite;

Progress::Progress(const FileList &files)
    : files(files), outcomes(files.modules.size()),
      isTerminal(llvm::errs().is_displayed()) {
  showCount();
}

void Progress::showCount() {
  constexpr std::chrono::milliseconds kPause(50);
  auto now = std::chrono::steady_clock::now();
  if (!isTerminal || (shown && now - *shown < kPause))
    return;
  llvm::errs() << "\r" << numDone << " of " << outcomes.size() << " done";
  shown = now;
}

void Progress::hideCount() {
  if (std::exchange(shown, std::nullopt))
    llvm::errs() << "\r\x1B[K";
}

void Progress::announce(size_t index) {
  hideCount();
  llvm::errs() << "==> " << toPrintable(files.modules[index].input) << "\n";
}

void Progress::record(size_t index, LogicalResult result,
                      std::string messages) {
  std::lock_guard lock(mutex);
  outcomes[index] = {failed(result), std::move(messages)};
  ++numDone;
  for (; numPrinted != outcomes.size() && outcomes[numPrinted]; ++numPrinted) {
    Outcome outcome = std::move(*outcomes[numPrinted]);
    if (outcome.hasFailed)
      failures.push_back(files.modules[numPrinted].input);
    if (outcome.messages.empty())
      continue;
    announce(numPrinted);
    llvm::errs() << outcome.messages;
  }
  showCount();
}

LogicalResult Progress::finish() {
  hideCount();
  for (StringRef file : files.skippedByName)
    llvm::errs() << "skipped for its name: " << toPrintable(file) << "\n";
  for (StringRef file : failures)
    llvm::errs() << "failed: " << toPrintable(file) << "\n";
  llvm::errs() << numDone - failures.size() << " done, " << failures.size()
               << " failed, " << files.numSkipped
               << " skipped as not modules\n";
  return success(failures.empty());
}
