// Tells which instructions are alike.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Text/Reader/Precedents.h"

#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::hlolite;

static constexpr StringLiteral kMetadataKey = ", metadata=";

static std::optional<StringRef> takeUpToMetadata(StringRef rest) {
  constexpr size_t kLongest = 512;
  rest = rest.take_front(kLongest);
  for (size_t i = 0; i != rest.size(); ++i) {
    if (rest[i] == '\n')
      return rest.take_front(i);
    if (rest[i] == ',' && rest.drop_front(i).starts_with(kMetadataKey))
      return rest.take_front(i + kMetadataKey.size());
  }
  return std::nullopt;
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
