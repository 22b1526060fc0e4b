// The state of writing one module, and the steps that share it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_LIB_TEXT_MODULEWRITER_H
#define HLOLITE_LIB_TEXT_MODULEWRITER_H

#include "Dialect/FindAnnotation.h"
#include "HloLite/Analysis/Computations.h"
#include "HloLite/Analysis/Names.h"
#include "HloLite/Text/Writer.h"
#include "Text/Keys.h"
#include "Text/ShapeParser.h"
#include "Text/ValuePrinter.h"

namespace mlir::hlolite {

class ModuleWriter {
public:
  ModuleWriter(ModuleOp module, const Computations &computations,
               WriterOptions options, SmallVectorImpl<char> &text);

  LogicalResult write();

private:
  /// An instruction whose line is written.
  struct Line {
    StringRef name;
    StringRef shape;
  };

  /// The computation being written.
  struct Body {
    bool isEntry = false;
    Value root;
    /// A line is left out if its op has its name and no more is asked of it.
    llvm::SmallDenseMap<Value, Line, 8> lines;
    DenseMap<Value, SmallVector<Value, 1>> predecessors;
    /// By argument number. Null for an argument without a marker.
    SmallVector<Operation *> markers;
    SmallVector<StringRef> parameterNames;
    llvm::SmallDenseSet<StringAttr, 32> names;
    /// For the state of an action whose start was written as `foo-start`.
    DenseMap<Value, const OpSpec *> wrappedOpcodes;
  };

  /// Where the fields of one line come from.
  struct FieldSource {
    Operation *op;
    KeyTables tables;
    /// Has the keys of kWrappedTable, if not null.
    Operation *wrapped = nullptr;
    ArrayRef<Value> predecessors = {};
  };

  struct Annotations {
    /// One for each key of a table; null where the op has none.
    SmallVector<Attribute, 16> values;
    ArrayRef<NamedAttribute> unknown;
    SpellingAttr spelling;
  };

  // ModuleWriter.cpp
  LogicalResult writeHeader();
  LogicalResult writeStackFrames();
  LogicalResult writeComputation(func::FuncOp computation);
  LogicalResult survey(func::FuncOp computation);
  void writeSignature(func::FuncOp computation);
  bool isSpelledOut(func::FuncOp computation);
  StringRef chooseName(StringAttr given, StringRef fallback);
  void writeName(StringRef name);

  // InstructionWriter.cpp
  LogicalResult writeOp(Operation *op);
  LogicalResult writeParameter(BlockArgument parameter);
  LogicalResult writeInstruction(InstructionOpInterface op);
  LogicalResult writeLiteral(ConstantOp constant);
  LogicalResult writeCall(func::CallOp call);
  LogicalResult writeRootTuple(func::ReturnOp yield);
  FailureOr<Line> beginLine(Operation *op, Location loc, Value value,
                            Type shape, StringRef name, StringRef opcode,
                            bool isRoot = false);
  LogicalResult endLine(FieldSource source, Value value);
  void writeOperands(ValueRange operands);
  void writeOperand(Line line);
  Operation *getSugaredOp(AsyncStartOp start);
  std::optional<Sugar> getValidSugar(InstructionOpInterface op);

  // FieldWriter.cpp
  LogicalResult writeFields(const FieldSource &source);
  LogicalResult writeValue(Operation *op, const AttributeSpec &spec,
                           Attribute value, SpellingAttr spelling);
  LogicalResult writeUnknown(const FieldSource &source, NamedAttribute field);
  LogicalResult writeCallees(Operation *op, Attribute callees);
  LogicalResult writePredecessors(ArrayRef<Value> predecessors);
  Attribute getValue(const FieldSource &source, unsigned table,
                     const AttributeSpec &spec) const;
  Annotations getAnnotations(Operation *op, ArrayRef<AttributeSpec> specs);
  void reorderFields(ArrayRef<std::pair<StringRef, size_t>> fields,
                     ArrayAttr order);
  /// Whether `parse` takes all of `spelled`.
  bool reads(StringRef spelled, function_ref<ParseResult(Cursor &)> parse);

  template <typename... Pieces>
  void append(const Pieces &...pieces) {
    (appendOne(pieces), ...);
  }
  LLVM_ATTRIBUTE_ALWAYS_INLINE void appendOne(StringRef piece) {
    size_t size = text.size();
    text.resize_for_overwrite(size + piece.size());
    std::copy_n(piece.data(), piece.size(), text.data() + size);
  }
  bool has(Style choice) const { return bitEnumContainsAny(style, choice); }

  ModuleOp module;
  const Computations &computations;
  Style style;
  bool isFromHlo;
  SmallVectorImpl<char> &text;
  llvm::raw_svector_ostream os;
  Names names;
  ValuePrinter printer;
  ShapeParser shapes;
  Body body;
  DenseMap<Operation *, StringRef> computationNames;
  DenseSet<StringAttr> warned;
  DenseSet<std::pair<Attribute, const AttributeSpec *>> soundVerbatims;
};

inline SpellingAttr getSpelling(Operation *op) {
  return op ? cast_if_present<SpellingAttr>(findAnnotation(op, kSpellingAttr))
            : nullptr;
}

/// How the value of `key` was spelled, or "".
inline StringRef getSpelledValue(SpellingAttr spelling, StringRef key) {
  DictionaryAttr values = spelling ? spelling.getValues() : nullptr;
  auto spelled = values ? values.getAs<StringAttr>(key) : nullptr;
  return spelled && isWorthKeeping(spelled) ? spelled.getValue() : "";
}

} // namespace mlir::hlolite

#endif // HLOLITE_LIB_TEXT_MODULEWRITER_H
