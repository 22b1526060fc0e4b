// The names and locations of the lines ahead of the reader.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_LIB_TEXT_READER_LINEHEADS_H
#define HLOLITE_LIB_TEXT_READER_LINEHEADS_H

#include "Text/Syntax/Cursor.h"

namespace mlir::hlolite {

/// The name that a line starts with, after any `ROOT` or `ENTRY`.
struct LineHead {
  StringAttr name;
  LocationAttr loc;
  /// The annotations of an op that has nothing but the name. May be null.
  DictionaryAttr nameAlone;
};

/// MLIR interns each name, location and dictionary in a hash table. Filling one
/// table after the other, for many lines at once, keeps each in the cache.
class LineHeads {
public:
  LineHeads(StringRef text, StringAttr fileName, unsigned firstLine)
      : rest(text), fileName(fileName), line(firstLine) {}

  /// Nothing unless `place` is where the name of a line, or its `%`, starts.
  /// Places must be asked for in order.
  const LineHead *find(const char *place);

private:
  struct alignas(64) Entry {
    const char *place;
    StringRef name;
    unsigned line, column;
    bool seemsBare;
    LineHead head = {};
  };

  void prepareBatch();

  StringRef rest;
  StringAttr fileName;
  unsigned line;
  std::vector<Entry> batch;
  size_t next = 0;
};

} // namespace mlir::hlolite

#endif // HLOLITE_LIB_TEXT_READER_LINEHEADS_H
