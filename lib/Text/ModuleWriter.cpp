// Writes the header of a module and the frames of its computations.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Text/ModuleWriter.h"

#include "Dialect/ShapeQuery.h"
#include "HloLite/Analysis/Verifier.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::hlolite;

LogicalResult hlolite::writeHlo(ModuleOp module, raw_ostream &os,
                                WriterOptions options) {
  Computations computations(module);
  SmallVector<char, 0> text;
  if (failed(verifyModule(module, computations)) ||
      failed(ModuleWriter(module, computations, options, text).write()))
    return failure();
  os << text;
  return success();
}

static Style getStyle(ModuleOp module, WriterOptions options) {
  auto kept = module->getAttrOfType<StyleAttr>(kStyleAttr);
  Style style = kept ? kept.getValue() : kUsualStyle;
  return options.asyncGroupIds ? style | Style::AsyncGroupIds : style;
}

ModuleWriter::ModuleWriter(ModuleOp module, const Computations &computations,
                           WriterOptions options, SmallVectorImpl<char> &text)
    : module(module), computations(computations),
      style(getStyle(module, options)), isFromHlo(module->hasAttr(kStyleAttr)),
      text(text), os(text), names(module) {}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

static std::string makeIdentifier(StringRef name) {
  std::string legal = name.str();
  for (char &c : legal)
    if (!llvm::isAlnum(c) && c != '.' && c != '-')
      c = '_';
  return isIdentifier(legal) ? legal : "_" + legal;
}

static bool isRefused(StringRef name, MLIRContext *context) {
  return (name.starts_with("__") && !name.starts_with("__xla_")) ||
         name == "token" || name == "opaque" ||
         getElementTypeNamed(context, name);
}

void ModuleWriter::writeName(StringRef name) {
  if (has(Style::Percent) || isReserved(name, module.getContext()))
    text.push_back('%');
  append(name);
}

/// `given` if HLO can spell it and the computation has no other such name.
StringRef ModuleWriter::chooseName(StringAttr given, StringRef fallback) {
  // XLA refuses some identifiers. One that came from HLO goes back all the
  // same.
  if (given && isIdentifier(given) &&
      (isFromHlo || !isRefused(given, module.getContext())) &&
      body.names.insert(given).second)
    return given;
  std::string legal =
      makeIdentifier(given && !given.empty() ? given.getValue() : fallback);
  return names.getFresh((isRefused(legal, module.getContext()) ? "x" : "") +
                        legal);
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

LogicalResult ModuleWriter::write() {
  for (Operation &op : module.getOps())
    if (!isa<func::FuncOp>(op))
      return op.emitOpError("cannot be written as HLO, whose modules hold "
                            "only computations");
  if (!computations.getEntry())
    return module.emitError("an HLO module needs a function with a body");
  for (func::FuncOp computation : computations.getAll()) {
    StringRef name = computation.getName();
    computationNames[computation] =
        isIdentifier(name) ? name
                           : names.getFresh(makeIdentifier(name)).getValue();
  }
  if (failed(writeHeader()) || failed(writeStackFrames()))
    return failure();
  for (func::FuncOp computation : computations.getCalleesFirst())
    if (isSpelledOut(computation) && failed(writeComputation(computation)))
      return failure();
  return success();
}

LogicalResult ModuleWriter::writeHeader() {
  std::string name =
      module.getName()
          ? makeIdentifier(*module.getName())
          : ("module_" + computationNames[computations.getEntry()]).str();
  os << "HloModule " << (isReserved(name, module.getContext()) ? "%" : "")
     << name;
  if (failed(writeFields({module, {getModuleAnnotationSpecs()}})))
    return failure();
  append("\n\n");
  return success();
}

LogicalResult ModuleWriter::writeStackFrames() {
  auto tables = module->getAttrOfType<DictionaryAttr>(kStackFramesAttr);
  if (!tables)
    return success();
  for (StringRef table : kStackFrameTables) {
    os << table << '\n';
    for (StringRef row :
         tables.getAs<ArrayAttr>(table).getAsValueRange<StringAttr>()) {
      if (row.starts_with("-") || !reads(row, skipTableRow))
        return module.emitError() << table << " cannot have the row " << row;
      os << row << '\n';
    }
    os << '\n';
  }
  if (!has(Style::CompactTables))
    os << '\n';
  return success();
}

//===----------------------------------------------------------------------===//
// Computations
//===----------------------------------------------------------------------===//

/// Whether `computation` is written as such, and not as part of a `foo-start`.
bool ModuleWriter::isSpelledOut(func::FuncOp computation) {
  ArrayRef<Operation *> callers = computations.getCallers(computation);
  auto start = callers.empty() ? nullptr : dyn_cast<AsyncStartOp>(callers[0]);
  return !start || !getSugaredOp(start);
}

/// Gathers what the markers say, and names the parameters for the signature.
LogicalResult ModuleWriter::survey(func::FuncOp computation) {
  if (!computation.getBody().hasOneBlock())
    return emitErrorAbout(computation)
           << "cannot be written as HLO, whose computations are one block";
  Block &block = computation.front();
  body = Body();
  body.isEntry = computation == computations.getEntry();
  body.markers.resize(block.getNumArguments());
  size_t size = 0;
  for (Operation &op : block) {
    ++size;
    if (auto edge = dyn_cast<ControlEdgeOp>(op))
      body.predecessors[edge.getSuccessor()].push_back(edge.getPredecessor());
    else if (auto marker = dyn_cast<ParameterOp>(op))
      if (std::exchange(body.markers[cast<BlockArgument>(marker.getArgument())
                                         .getArgNumber()],
                        marker))
        return marker.emitOpError("marks an argument that has a marker");
  }
  body.names.reserve(size);
  if (Operation &last = block.back();
      isa<func::ReturnOp>(last) && last.getNumOperands() == 1)
    body.root = last.getOperand(0);
  for (Operation *marker : body.markers)
    body.parameterNames.push_back(
        chooseName(marker ? getInstructionName(marker) : nullptr, "parameter"));
  return success();
}

/// A shape that HLO cannot express is reported where its instruction is.
void ModuleWriter::writeSignature(func::FuncOp computation) {
  ShapeStyle plain = {ShapeStyle::Layouts::None, has(Style::ElementIndices)};
  append(" (");
  llvm::interleave(
      computation.getArguments(),
      [&](BlockArgument parameter) {
        StringRef name = body.parameterNames[parameter.getArgNumber()];
        os << name << ": " << printer.getText(parameter.getType(), plain);
      },
      [&] { append(", "); });
  append(") -> ");
  append(printer.getText(getRootShape(computation.getFunctionType()), plain));
}

LogicalResult ModuleWriter::writeComputation(func::FuncOp computation) {
  if (failed(survey(computation)))
    return failure();
  if (body.isEntry)
    append("ENTRY ");
  StringRef name = computationNames[computation];
  writeName(name);
  if (has(Style::Signatures))
    writeSignature(computation);
  append(" {\n");
  for (BlockArgument parameter : computation.getArguments())
    if (!body.markers[parameter.getArgNumber()] &&
        failed(writeParameter(parameter)))
      return failure();
  for (Operation &op : computation.front())
    if (failed(writeOp(&op)))
      return failure();
  text.push_back('}');
  if (failed(writeFields({computation, {getComputationAnnotationSpecs()}})))
    return failure();
  if (SpellingAttr spelling = getSpelling(computation);
      spelling && spelling.getComment())
    os << " // " << name;
  append("\n\n");
  return success();
}
