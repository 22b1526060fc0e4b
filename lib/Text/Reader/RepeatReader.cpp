// Copies the op of an earlier instruction, where a line repeats that.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Text/Reader/ModuleReader.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::hlolite;

/// Whether what is next can be no part of the instruction before it. The `T`
/// of an iota list is the only word that continues a value.
static bool endsInstruction(Cursor cursor) {
  char next = cursor.peek();
  return next == '%' || next == '}' || next == '_' ||
         (llvm::isAlpha(next) && !cursor.takeKeyword("T"));
}

/// Leaves `op` null, and the cursor in place, if there is no precedent.
ParseResult ModuleReader::readRepeat(Body &body, Instruction &instruction,
                                     const Likeness &likeness, Operation *&op) {
  Operation *precedent = precedents.find(likeness);
  if (!precedent)
    return success();
  const char *start = cursor.getPlace();
  cursor.rewind(start + likeness.getText()->size());
  static const AttributeSpec *const metadataSpec =
      findKey({getInstructionAnnotationSpecs()}, "metadata").second;
  SeenValue metadata = {};
  if (likeness.hasMetadata() && readPlainValue(*metadataSpec, metadata))
    return failure();
  if (!endsInstruction(cursor))
    return cursor.rewind(start), success();

  op = Operation::create(instruction.loc, precedent->getName(),
                         instruction.shape, instruction.operands, noAttributes,
                         precedent->getPropertiesStorage(),
                         /*successors=*/{}, /*numRegions=*/0);
  body.block->push_back(op);
  ArrayRef<NamedAttribute> earlier =
      precedent->getRawDictionaryAttrs().getValue();
  if (earlier.size() == 1 && instruction.nameAlone) {
    op->setDiscardableAttrs(instruction.nameAlone);
    return success();
  }
  SmallVector<NamedAttribute, 4> annotations(earlier);
  for (NamedAttribute &annotation : annotations)
    if (StringRef key = annotation.getName(); key == kNameAttr)
      annotation.setValue(instruction.name);
    else if (key == kMetadataAttr && metadata.value)
      annotation.setValue(metadata.value);
  op->setDiscardableAttrs(DictionaryAttr::getWithSorted(context, annotations));
  return success();
}

/// Keeps `op`, which has just been read, if its likeness says all about it.
void ModuleReader::addPrecedent(const Instruction &instruction,
                                const Likeness &likeness, Operation *op) {
  std::optional<StringRef> text = likeness.getText();
  const Fields &fields = instruction.fields;
  if (!text || op->getResult(0).getType() != instruction.shape ||
      !fields.unknown.empty() || !fields.predecessors.empty() ||
      fields.hasInlineCallee || op->getNumRegions() != 0)
    return;
  bool isWhole =
      likeness.hasMetadata()
          ? !fields.keys.empty() && fields.keys.back().end() + 1 == text->end()
          : cursor.getPlace() == text->end();
  if (isWhole)
    precedents.add(likeness, op);
}
