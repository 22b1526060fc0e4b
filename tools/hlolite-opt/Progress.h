// What the user sees of a run over many files.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_TOOLS_HLOLITE_OPT_PROGRESS_H
#define HLOLITE_TOOLS_HLOLITE_OPT_PROGRESS_H

#include "FileList.h"

#include <chrono>
#include <mutex>
#include <optional>

namespace mlir::hlolite {

/// Prints the messages of each file under its name, in the order of the list,
/// whichever thread finishes first. A terminal also gets a running count.
class Progress {
public:
  explicit Progress(const FileList &files);

  /// For a file whose messages go straight to stderr.
  void announce(size_t index);
  void record(size_t index, LogicalResult result, std::string messages);
  /// Prints the counts. Fails if a file did.
  LogicalResult finish();

private:
  struct Outcome {
    bool hasFailed;
    std::string messages;
  };

  void showCount();
  void hideCount();

  const FileList &files;
  std::mutex mutex;
  std::vector<std::optional<Outcome>> outcomes;
  size_t numDone = 0, numPrinted = 0;
  SmallVector<StringRef> failures;
  bool isTerminal;
  /// When the count was drawn, if it is on the screen.
  std::optional<std::chrono::steady_clock::time_point> shown;
};

} // namespace mlir::hlolite

#endif // HLOLITE_TOOLS_HLOLITE_OPT_PROGRESS_H
