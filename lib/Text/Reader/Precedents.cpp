// Tells which instructions are alike.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Text/Reader/Precedents.h"

#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::hlolite;

static constexpr StringLiteral kMetadataKey = ", metadata=";

static std::optional<StringRef> takeUpToMetadata(StringRef rest) {
  constexpr size_t kLongest = 512;
  if (rest.starts_with("\n"))
    return rest.take_front(0);
  size_t end = rest.take_front(kLongest).find('\n');
  StringRef line = rest.take_front(std::min(end, kLongest));
  for (size_t i = line.find('='); i != line.npos; i = line.find('=', i + 1))
    if (line.take_front(i + 1).ends_with(kMetadataKey))
      return line.take_front(i + 1);
  return end == rest.npos ? std::nullopt : std::optional(line);
}

Likeness::Likeness(const OpSpec &spec, Type shape, ArrayRef<Value> operands,
                   StringRef rest)
    : spec(&spec), types({shape}), text(takeUpToMetadata(rest)),
      hash(llvm::xxh3_64bits(text.value_or(""))) {
  for (Value operand : operands)
    types.push_back(operand.getType());
  auto mix = [&](const void *pointer) {
    hash = llvm::densemap::detail::mix(hash +
                                       reinterpret_cast<uintptr_t>(pointer));
  };
  mix(&spec);
  for (Type type : types)
    mix(type.getAsOpaquePointer());
}

bool Likeness::hasMetadata() const {
  return text && text->ends_with(kMetadataKey);
}

Precedents::Precedents(size_t textSize) {
  constexpr size_t kBytesPerEntry = 512, kMostEntries = 4096;
  entries.resize(std::min<size_t>(llvm::NextPowerOf2(textSize / kBytesPerEntry),
                                  kMostEntries));
}
