// Writes an op as a line of HLO, going by the tables from ODS.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dialect/ShapeQuery.h"
#include "Text/Literals.h"
#include "Text/ModuleWriter.h"

using namespace mlir;
using namespace mlir::hlolite;

LogicalResult ModuleWriter::writeOp(Operation *op) {
  if (isa<ControlEdgeOp>(op))
    return success();
  // A parameter is written at its marker, or before an earlier use.
  for (Value operand : op->getOperands())
    if (auto parameter = dyn_cast<BlockArgument>(operand);
        parameter && !body.lines.contains(parameter) &&
        failed(writeParameter(parameter)))
      return failure();
  if (auto instruction = dyn_cast<InstructionOpInterface>(op))
    return writeInstruction(instruction);
  if (isa<ParameterOp>(op))
    return success();
  if (auto yield = dyn_cast<func::ReturnOp>(op))
    return body.root ? success() : writeRootTuple(yield);
  if (auto call = dyn_cast<func::CallOp>(op))
    return writeCall(call);
  return op->emitOpError("is not an HLO instruction, so it cannot be written "
                         "as HLO");
}

/// Writes up to the opcode's parenthesis. `op` has the annotations; `value` is
/// null for a line that stands for no value of the block.
FailureOr<ModuleWriter::Line>
ModuleWriter::beginLine(Operation *op, Location loc, Value value, Type shape,
                        StringRef name, StringRef opcode, bool isRoot) {
  Line line = {name, printer.getText(shape, getShapeStyle(style))};
  if (line.shape.empty())
    return emitError(loc) << name << " has the type " << shape
                          << ", which HLO cannot express";
  if (SpellingAttr spelling = getSpelling(op);
      spelling && spelling.getShape()) {
    Type spelled;
    const char *senseless = nullptr;
    bool isAtAnEnd = body.isEntry && (value == body.root ||
                                      isa_and_present<BlockArgument>(value));
    if (isWorthKeeping(spelling.getShape()) &&
        reads(spelling.getShape(),
              [&](Cursor &cursor) {
                return shapes.parseLeniently(cursor, spelled, senseless);
              }) &&
        spelled == shape &&
        !(senseless && isAtAnEnd && !module->hasAttr(kEntryLayoutAttr)))
      line.shape = spelling.getShape();
  }
  append(isRoot || (value && value == body.root) ? "  ROOT " : "  ");
  writeName(name);
  append(" = ", line.shape, " ", opcode, "(");
  StringAttr own = op ? getInstructionName(op) : nullptr;
  if (value &&
      (isa<BlockArgument>(value) || !own || own.data() != name.data() ||
       has(Style::OperandShapes) || !body.predecessors.empty()))
    body.lines[value] = line;
  return line;
}

void ModuleWriter::writeOperand(Line line) {
  if (has(Style::OperandShapes))
    append(line.shape, " ");
  writeName(line.name);
}

/// Also closes the parenthesis.
void ModuleWriter::writeOperands(ValueRange operands) {
  for (auto [i, operand] : llvm::enumerate(operands)) {
    if (i != 0)
      append(", ");
    if (i != 0 && i % kIndexInterval == 0 && has(Style::OperandIndices))
      os << "/*index=" << i << "*/";
    if (auto line = body.lines.find(operand); line != body.lines.end())
      writeOperand(line->second);
    else
      writeName(getInstructionName(operand.getDefiningOp()));
  }
  text.push_back(')');
}

LogicalResult ModuleWriter::endLine(FieldSource source, Value value) {
  if (auto edges = body.predecessors.find(value);
      edges != body.predecessors.end())
    source.predecessors = edges->second;
  if (failed(writeFields(source)))
    return failure();
  text.push_back('\n');
  return success();
}

LogicalResult ModuleWriter::writeParameter(BlockArgument parameter) {
  unsigned number = parameter.getArgNumber();
  Operation *marker = body.markers[number];
  if (failed(beginLine(marker, parameter.getLoc(), parameter,
                       parameter.getType(), body.parameterNames[number],
                       "parameter")))
    return failure();
  os << number << ')';
  return endLine({marker, {getInstructionAnnotationSpecs()}}, parameter);
}

LogicalResult ModuleWriter::writeLiteral(ConstantOp constant) {
  StringRef spelled = getSpelledValue(getSpelling(constant), kLiteralKey);
  Attribute literal;
  if (!spelled.empty() &&
      reads(spelled,
            [&](Cursor &cursor) {
              return parseLiteralText(cursor, constant.getType(), literal);
            }) &&
      literal == constant.getValue())
    append(spelled);
  else if (failed(printLiteralText(os, constant.getValue())))
    return emitErrorAbout(constant)
           << "is too large to be spelled out in HLO: broadcast a scalar";
  return success();
}

LogicalResult ModuleWriter::writeInstruction(InstructionOpInterface op) {
  const OpSpec &spec = op.getSpec();
  StringRef opcode = spec.opcode;
  FieldSource source = {op, getKeys(spec)};
  if (auto unknown = dyn_cast<UnknownOp>(*op)) {
    opcode = unknown.getOpcode();
    if (!isIdentifier(opcode) || findOpcode(opcode) || findSugar(opcode) ||
        opcode == "parameter")
      return emitErrorAbout(op) << "cannot have " << unknown.getOpcodeAttr()
                                << " as an unknown opcode";
  } else if (std::optional<Sugar> sugar = getValidSugar(op)) {
    opcode = getSpelling(op).getSugar();
    if (auto start = dyn_cast<AsyncStartOp>(*op)) {
      source.wrapped = getSugaredOp(start);
      source.tables = getSugarKeys(*sugar->wrapped);
    }
  }

  Value result = op->getResult(0);
  if (failed(beginLine(op, op->getLoc(), result, result.getType(),
                       chooseName(getInstructionName(op), opcode), opcode)))
    return failure();
  if (auto constant = dyn_cast<ConstantOp>(*op);
      constant && failed(writeLiteral(constant)))
    return failure();
  writeOperands(op->getOperands());
  return endLine(std::move(source), result);
}

//===----------------------------------------------------------------------===//
// Hand-written functions with other than one result
//===----------------------------------------------------------------------===//

LogicalResult ModuleWriter::writeRootTuple(func::ReturnOp yield) {
  Type tuple = TupleType::get(yield.getContext(), yield.getOperandTypes());
  if (failed(beginLine(nullptr, yield.getLoc(), /*value=*/{}, tuple,
                       names.getFresh("tuple"), "tuple", /*isRoot=*/true)))
    return failure();
  writeOperands(yield.getOperands());
  text.push_back('\n');
  return success();
}

LogicalResult ModuleWriter::writeCall(func::CallOp call) {
  bool isSingle = call.getNumResults() == 1;
  Value result = isSingle ? call.getResult(0) : Value();
  FailureOr<Line> line =
      beginLine(call, call.getLoc(), result, getRootShape(call.getCalleeType()),
                chooseName(getInstructionName(call), "call"), "call");
  if (failed(line))
    return failure();
  writeOperands(call.getOperands());
  static constexpr AttributeSpec kCallee = {"to_apply", "callee",
                                            ValueSyntax::Callee};
  if (failed(
          endLine({call, {kCallee, getInstructionAnnotationSpecs()}}, result)))
    return failure();
  if (isSingle)
    return success();
  for (OpResult element : call.getResults()) {
    if (failed(beginLine(nullptr, call.getLoc(), element, element.getType(),
                         names.getFresh("get-tuple-element"),
                         "get-tuple-element")))
      return failure();
    writeOperand(*line);
    os << "), index=" << element.getResultNumber();
    if (failed(endLine({nullptr, {getInstructionAnnotationSpecs()}}, element)))
      return failure();
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Async sugar
//===----------------------------------------------------------------------===//

static std::optional<Sugar> getSpelledSugar(InstructionOpInterface op) {
  SpellingAttr spelling = getSpelling(op);
  std::optional<Sugar> sugar = spelling && spelling.getSugar()
                                   ? findSugar(spelling.getSugar())
                                   : std::nullopt;
  return sugar && sugar->step == &op.getSpec() ? sugar : std::nullopt;
}

/// The op that `start` wraps, if `foo-start` can say all there is to say about
/// its computation.
Operation *ModuleWriter::getSugaredOp(AsyncStartOp start) {
  std::optional<Sugar> sugar = getSpelledSugar(start);
  func::FuncOp callee = computations.lookup(start.getCallsAttr());
  if (!sugar || !callee.getBody().hasOneBlock() || callee.isPublic() ||
      computations.getCallers(callee).size() != 1 ||
      !callee->getRawDictionaryAttrs().empty() || callee.getNumResults() != 1)
    return nullptr;
  Block &block = callee.front();
  auto op = dyn_cast<InstructionOpInterface>(block.front());
  if (!op || &op.getSpec() != sugar->wrapped ||
      !op->getRawDictionaryAttrs().empty() ||
      op->getNextNode() != &block.back() ||
      !llvm::equal(block.back().getOperands(), op->getResults()) ||
      !llvm::equal(op->getOperands(), block.getArguments()))
    return nullptr;

  // The reader takes the callee's type from the state.
  Type operands = getSubshape(start.getType(), 0);
  auto tuple = dyn_cast<TupleType>(operands);
  if (callee.getArgumentTypes() != (tuple ? tuple.getTypes() : operands) ||
      callee.getResultTypes().front() != getSubshape(start.getType(), 1))
    return nullptr;
  // A key that both have goes to the wrapped op.
  StringRef aliasing = start.getOutputToOperandAliasingAttrName();
  if (start.getOutputToOperandAliasing() &&
      findKey({sugar->wrapped->attributes}, aliasing).second)
    return nullptr;
  return op;
}

/// The sugar that `op` was spelled with, unless it has become untrue.
std::optional<Sugar> ModuleWriter::getValidSugar(InstructionOpInterface op) {
  if (!isa<AsyncStartOp, AsyncUpdateOp, AsyncDoneOp>(op))
    return std::nullopt;
  std::optional<Sugar> sugar = getSpelledSugar(op);
  const OpSpec *wrapped = nullptr;
  if (auto start = dyn_cast<AsyncStartOp>(*op)) {
    wrapped = getSugaredOp(start) ? sugar->wrapped : nullptr;
  } else if (Value state = op->getOperand(0);
             isa_and_present<AsyncStartOp, AsyncUpdateOp>(
                 state.getDefiningOp())) {
    wrapped = body.wrappedOpcodes.lookup(state);
  } else if (sugar) {
    // Its start is out of sight.
    wrapped = sugar->wrapped;
  }
  body.wrappedOpcodes[op->getResult(0)] = wrapped;
  return sugar && sugar->wrapped == wrapped ? sugar : std::nullopt;
}
