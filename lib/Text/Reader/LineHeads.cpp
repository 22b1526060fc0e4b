// Interns what the lines ahead will need, kind by kind.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Text/Reader/LineHeads.h"

#include "HloLite/Dialect/Annotations.h"

using namespace mlir;
using namespace mlir::hlolite;

/// Fewer lines leave the tables small enough for the cache.
constexpr size_t kFewLines = 1 << 16;
/// The tables crowd the entries and the text out of the cache, so those are
/// fetched some lines before their use.
constexpr size_t kLinesAhead = 4;

const LineHead *LineHeads::find(const char *place) {
  if (next + 2 * kLinesAhead < batch.size()) {
    __builtin_prefetch(&batch[next + 2 * kLinesAhead]);
    // A line may hold a constant of megabytes.
    constexpr ptrdiff_t kCacheLine = 64, kMostBytes = 512;
    const Entry *ahead = &batch[next + kLinesAhead];
    ptrdiff_t bytes = std::min(ahead[1].place - ahead[0].place, kMostBytes);
    for (ptrdiff_t i = 0; i < bytes; i += kCacheLine)
      __builtin_prefetch(ahead->place + i);
  }
  while (true) {
    for (; next < batch.size(); ++next)
      if (batch[next].place >= place)
        return batch[next].place == place ? &batch[next].head : nullptr;
    if (rest.empty())
      return nullptr;
    prepareBatch();
  }
}

/// MLIR splits each table into eight shards, by the low bits of a hash, so a
/// large batch fills one shard after the other. If `getHash` differs from
/// MLIR's, this is only slower.
template <typename Entry, typename GetHash, typename Intern>
static void internEach(std::vector<Entry> &batch, GetHash getHash,
                       Intern intern) {
  std::array<std::vector<Entry *>, 8> shards;
  for (Entry &entry : batch)
    shards[batch.size() < kFewLines ? 0 : getHash(entry) % shards.size()]
        .push_back(&entry);
  for (ArrayRef<Entry *> shard : shards)
    for (; !shard.empty(); shard = shard.drop_front()) {
      if (shard.size() > 2 * kLinesAhead) {
        __builtin_prefetch(shard[2 * kLinesAhead]);
        __builtin_prefetch(shard[kLinesAhead]->place);
      }
      intern(*shard.front());
    }
}

void LineHeads::prepareBatch() {
  // Doubling bounds the work that is lost on a file with an early error.
  constexpr size_t kShortLine = 32;
  size_t mostLines = std::max(kFewLines, 2 * batch.size());
  batch.clear();
  batch.reserve(std::min(rest.size() / kShortLine, mostLines));
  next = 0;
  MLIRContext *context = fileName.getContext();
  for (; !rest.empty() && batch.size() < mostLines; ++line) {
    StringRef text = rest.take_front(rest.find('\n'));
    rest = rest.substr(text.size() + 1);
    Cursor cursor(text, context);
    if (cursor.atEnd())
      continue;
    if (!cursor.takeKeyword("ROOT"))
      cursor.takeKeyword("ENTRY");
    const char *place = cursor.here();
    cursor.take('%');
    StringRef name = cursor.takeWord();
    if (name.empty())
      continue;
    // Most annotations have a string.
    bool seemsBare = cursor.take('=') && !text.contains('"');
    batch.push_back({place, name, line,
                     static_cast<unsigned>(place - text.begin() + 1),
                     seemsBare});
  }

  internEach(
      batch,
      [&](Entry &entry) {
        return llvm::hash_combine(fileName,
                                  ArrayRef<unsigned>{entry.line, entry.column});
      },
      [&](Entry &entry) {
        entry.head.loc =
            FileLineColLoc::get(fileName, entry.line, entry.column);
      });
  Type none = NoneType::get(context);
  internEach(
      batch,
      [&](Entry &entry) {
        return DenseMapInfo<std::pair<StringRef, Type>>::getHashValue(
            {entry.name, none});
      },
      [&](Entry &entry) {
        entry.head.name = StringAttr::get(context, entry.name);
      });
  auto key = StringAttr::get(context, kNameAttr);
  internEach(
      batch,
      [&](Entry &entry) {
        return llvm::hash_combine(
            ArrayRef(NamedAttribute(key, entry.head.name)));
      },
      [&](Entry &entry) {
        if (entry.seemsBare)
          entry.head.nameAlone = DictionaryAttr::getWithSorted(
              context, NamedAttribute(key, entry.head.name));
      });
}
