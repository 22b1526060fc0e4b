// Replaces a file by renaming a complete new one over it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Output.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <csignal>

using namespace mlir;
namespace fs = llvm::sys::fs;

static std::error_code writeAll(llvm::raw_fd_ostream &os, StringRef contents) {
  os << contents;
  os.flush();
  std::error_code problem = os.error();
  os.clear_error();
  return problem;
}

/// fs::TempFile would also fill in each `%` in the name of the folder.
static std::error_code replace(StringRef path, StringRef contents,
                               std::optional<fs::perms> permissions) {
  SmallString<256> name, temporary(llvm::sys::path::parent_path(path));
  fs::createUniquePath("hlolite-%%%%%%%%.tmp", name, /*MakeAbsolute=*/false);
  llvm::sys::path::append(temporary, name);
  std::error_code problem;
  llvm::raw_fd_ostream os(temporary, problem, fs::CD_CreateNew);
  if (problem)
    return problem;
  llvm::FileRemover remover(temporary);
  llvm::sys::RemoveFileOnSignal(temporary);
  if ((permissions &&
       (problem = fs::setPermissions(temporary, *permissions))) ||
      (problem = writeAll(os, contents)))
    return problem;
  return fs::rename(temporary, path);
}

static std::error_code write(StringRef path, StringRef contents) {
  fs::file_status status;
  if (path != "-" && fs::status(path, status) && !fs::is_symlink_file(path))
    return replace(path, contents, std::nullopt);
  std::error_code problem;
  // A device or a pipe is written to, and a link keeps pointing at its file.
  if (path == "-" || !fs::is_regular_file(status) ||
      path.starts_with("/dev/std")) {
    llvm::raw_fd_ostream os(path, problem);
    return problem ? problem : writeAll(os, contents);
  }
  SmallString<256> target;
  if ((problem = fs::real_path(path, target)) ||
      (problem = fs::access(target, fs::AccessMode::Write)))
    return problem;
  return replace(target, contents, status.permissions());
}

LogicalResult hlolite::writeOutput(StringRef path, StringRef contents) {
  // A limit on the size of files is reported like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  std::error_code problem = write(path, contents);
  if (problem)
    llvm::WithColor::error()
        << "cannot write " << (path == "-" ? "to stdout" : path) << ": "
        << problem.message() << "\n";
  return failure(bool(problem));
}
