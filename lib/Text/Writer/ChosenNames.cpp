// Keeps the names that HLO allows, and finds others for the rest.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Text/Writer/ChosenNames.h"

#include "Dialect/OpSpec.h"
#include "Text/Syntax/Cursor.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::hlolite;

std::string hlolite::makeIdentifier(StringRef name) {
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

ChosenNames::ChosenNames(ModuleOp module, const Computations &computations)
    : isFromHlo(module->hasAttr(kStyleAttr)), context(module.getContext()),
      names(module) {
  for (func::FuncOp computation : computations.getAll())
    if (StringRef name = computation.getName(); !isIdentifier(name))
      fresh[computation] = names.getFresh(makeIdentifier(name));
}

bool ChosenNames::keep(StringAttr given) {
  // XLA refuses some identifiers. One that came from HLO goes back all the
  // same.
  return given && isIdentifier(given) &&
         (isFromHlo || !isRefused(given, context)) &&
         taken.insert(given).second;
}

StringRef ChosenNames::rename(const void *line, StringAttr given,
                              StringRef fallback) {
  std::string legal =
      makeIdentifier(given && !given.empty() ? given.getValue() : fallback);
  return fresh[line] =
             names.getFresh((isRefused(legal, context) ? "x" : "") + legal);
}

StringRef ChosenNames::addParameter(Value parameter, Operation *marker) {
  StringAttr given = marker ? getInstructionName(marker) : nullptr;
  return keep(given)
             ? given.getValue()
             : rename(parameter.getAsOpaquePointer(), given, "parameter");
}

/// An op that is neither an instruction nor a call is refused later.
void ChosenNames::addInstruction(Operation *op) {
  StringAttr given = getInstructionName(op);
  if (keep(given))
    return;
  auto instruction = dyn_cast<InstructionOpInterface>(op);
  rename(op->getResult(0).getAsOpaquePointer(), given,
         instruction ? getOpcode(instruction) : "call");
}

void ChosenNames::addOp(Operation *op) {
  if (op->getNumResults() == 1) {
    if (isa<CallSiteLoc>(op->getLoc()) && !isa<func::CallOp>(op))
      inlined.push_back(op);
    else
      addInstruction(op);
  } else if (isa<func::ReturnOp>(op) && op->getNumOperands() != 1) {
    rename(op, /*given=*/nullptr, "tuple");
  } else if (isa<func::CallOp>(op)) {
    if (StringAttr given = getInstructionName(op); !keep(given))
      rename(op, given, "call");
    for (Value element : op->getResults())
      rename(element.getAsOpaquePointer(), /*given=*/nullptr,
             "get-tuple-element");
  }
}

void ChosenNames::endComputation() {
  for (Operation *op : inlined)
    addInstruction(op);
  inlined.clear();
}

StringRef ChosenNames::ofComputation(func::FuncOp computation) const {
  return fresh.lookup_or(computation, computation.getName());
}

StringRef ChosenNames::ofTuple(Operation *op) const {
  auto found = fresh.find(op);
  return found != fresh.end() ? found->second : getInstructionName(op);
}

StringRef ChosenNames::ofValue(Value value, Operation *op) const {
  auto found = fresh.find(value.getAsOpaquePointer());
  return found != fresh.end() ? found->second : getInstructionName(op);
}
