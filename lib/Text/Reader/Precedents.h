// Earlier instructions that a later one may repeat.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_LIB_TEXT_READER_PRECEDENTS_H
#define HLOLITE_LIB_TEXT_READER_PRECEDENTS_H

#include "Dialect/OpSpec.h"

namespace mlir::hlolite {

/// All that the attributes and the validity of an instruction depend on.
class Likeness {
public:
  /// `rest` is the text after the operands.
  Likeness(const OpSpec &spec, Type shape, ArrayRef<Value> operands,
           StringRef rest);

  /// To the end of the line, or to the value of `metadata`. Nothing for a line
  /// that is too long to be worth comparing.
  std::optional<StringRef> getText() const { return text; }
  bool hasMetadata() const;

  size_t getHash() const { return hash; }
  bool operator==(const Likeness &other) const {
    return hash == other.hash && spec == other.spec && types == other.types &&
           text == other.text;
  }

private:
  const OpSpec *spec;
  /// The result, and then the operands.
  SmallVector<Type, 4> types;
  std::optional<StringRef> text;
  size_t hash;
};

/// Most instructions of a dump differ from an earlier one only in their name,
/// operands and metadata, and need neither be parsed nor checked again. A new
/// entry displaces an old one, so that the table stays in the cache.
class Precedents {
public:
  explicit Precedents(size_t textSize);

  Operation *find(const Likeness &likeness) const {
    const auto &entry = entries[likeness.getHash() & (entries.size() - 1)];
    return entry && entry->first == likeness ? entry->second : nullptr;
  }
  void add(const Likeness &likeness, Operation *op) {
    entries[likeness.getHash() & (entries.size() - 1)].emplace(likeness, op);
  }

private:
  std::vector<std::optional<std::pair<Likeness, Operation *>>> entries;
};

} // namespace mlir::hlolite

#endif // HLOLITE_LIB_TEXT_READER_PRECEDENTS_H
