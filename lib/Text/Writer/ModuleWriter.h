// The state of writing part of a module, and the steps that share it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_LIB_TEXT_WRITER_MODULEWRITER_H
#define HLOLITE_LIB_TEXT_WRITER_MODULEWRITER_H

#include "Dialect/Ops/TraitCache.h"
#include "Text/Syntax/Keys.h"
#include "Text/Syntax/Lineless.h"
#include "Text/Syntax/ShapeParser.h"
#include "Text/Syntax/ValuePrinter.h"
#include "Text/Writer/ChosenNames.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::hlolite {

/// What is settled before any text is written, and shared by all threads.
struct WritingPlan {
  ModuleOp module;
  const Computations &computations;
  Style style;
  ChosenNames names;
  bool expandsOperands;
  bool isLenient;
  /// For each start that is written as `foo-start`, its `foo`.
  DenseMap<Operation *, Operation *> wrappedOps =
      DenseMap<Operation *, Operation *>();
  /// The get-tuple-elements that are written where they are used.
  DenseSet<Operation *> compactOperands = DenseSet<Operation *>();
};

/// Whether `start` was spelled as `foo-start`, and that can say all there is to
/// say about `callee`, which nothing else calls.
bool isSaidByStart(func::FuncOp callee, AsyncStartOp start);

class ModuleWriter {
public:
  ModuleWriter(const WritingPlan &plan, SmallVectorImpl<char> &text)
      : plan(plan), module(plan.module), text(text), os(text) {}

  /// All that comes before the first computation.
  LogicalResult writePreamble();
  LogicalResult writeComputation(func::FuncOp computation);

  /// The attributes that HLO has no place for, each with its first op.
  using Strays = llvm::MapVector<StringAttr, Operation *>;
  Strays takeStrays() { return std::move(strays); }

private:
  /// An instruction whose line is written.
  struct Line {
    StringRef name;
    StringRef shape;
  };

  struct Parameter {
    Operation *marker = nullptr;
    StringRef name;
    bool isWritten = false;
  };

  /// The `foo` of a `foo-start`.
  struct Wrapped {
    const OpSpec *spec = nullptr;
    /// Null if the start is out of sight.
    InstructionOpInterface op = nullptr;
  };

  /// The computation being written.
  struct Body {
    bool isEntry = false;
    Value root;
    SmallVector<Parameter, 8> parameters;
    DenseMap<Value, SmallVector<Value, 1>> predecessors;
    /// Those written so far, if there are control edges or operand shapes.
    DenseMap<Value, Line> lines;
    /// For the state of an action whose start was written as `foo-start`.
    DenseMap<Value, Wrapped> wrappedByState;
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
  LogicalResult survey(func::FuncOp computation);
  void writeSignature(func::FuncOp computation);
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
  LogicalResult endLine(FieldSource &&source, Value value);
  void writeOperands(ValueRange operands);
  void writeOperand(Line line);
  void writeOperand(Value value);
  void writePath(Value value);
  Line getLine(Value value);

  // SugarWriter.cpp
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

  template <typename... Parts>
  LLVM_ATTRIBUTE_ALWAYS_INLINE void append(const Parts &...parts) {
    size_t size = text.size();
    text.resize_for_overwrite((size + ... + StringRef(parts).size()));
    char *next = text.data() + size;
    ((next = llvm::copy(StringRef(parts), next)), ...);
  }
  Parameter &getParameter(Value argument) {
    return body.parameters[cast<BlockArgument>(argument).getArgNumber()];
  }
  bool has(Style choice) const {
    return bitEnumContainsAny(plan.style, choice);
  }

  const WritingPlan &plan;
  ModuleOp module;
  SmallVectorImpl<char> &text;
  llvm::raw_svector_ostream os;
  ValuePrinter printer;
  ShapeParser shapes;
  TraitCache<AsyncStepTrait> isAsyncStep;
  Body body;
  Strays strays;
  DenseSet<std::pair<Attribute, const AttributeSpec *>> checkedVerbatims;
};

/// How the value of `key` was spelled, or "".
inline StringRef getSpelledValue(SpellingAttr spelling, StringRef key) {
  DictionaryAttr values = spelling ? spelling.getValues() : nullptr;
  auto spelled = values ? values.getAs<StringAttr>(key) : nullptr;
  return spelled && isWorthKeeping(spelled) ? spelled.getValue() : "";
}

} // namespace mlir::hlolite

#endif // HLOLITE_LIB_TEXT_WRITER_MODULEWRITER_H
