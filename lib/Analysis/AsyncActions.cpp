// Traces async chains, visiting each place in a tuple once.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HloLite/Analysis/AsyncActions.h"

#include "Dialect/Ops/TraitCache.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::hlolite;

namespace {

/// Joins the places that can hold the same state into classes.
class Tracer {
public:
  explicit Tracer(const Computations &computations)
      : computations(computations) {}

  /// Returns the place of the state that `op` makes, or ends if it is a done.
  unsigned trace(Operation *op);
  unsigned getClass(unsigned place) const { return classes[place]; }
  /// Returns the classes into which a state flows from somewhere unknown.
  DenseSet<unsigned> finish();

private:
  /// A value, and a path of tuple indices into it.
  using Place = std::pair<Value, ArrayRef<int64_t>>;

  unsigned getNumber(Value value, ArrayRef<int64_t> path);
  /// Visits what flows into a place. False if that is not all known.
  bool forEachSource(Value value, ArrayRef<int64_t> path,
                     function_ref<void(Value, ArrayRef<int64_t>)> visit);
  /// The values with which `loop` can begin an iteration or end.
  SmallVector<Value, 2> getLoopStates(WhileOp loop);

  const Computations &computations;
  llvm::MapVector<Place, unsigned> places;
  size_t expanded = 0;
  llvm::IntEqClasses classes;
  SmallVector<unsigned> unknown;
};

} // namespace

unsigned Tracer::getNumber(Value value, ArrayRef<int64_t> path) {
  // The context keeps the path alive.
  Place place(value, DenseI64ArrayAttr::get(value.getContext(), path));
  unsigned number = places.try_emplace(place, places.size()).first->second;
  classes.grow(places.size());
  return number;
}

SmallVector<Value, 2> Tracer::getLoopStates(WhileOp loop) {
  func::FuncOp body = computations.lookup(loop.getBodyAttr());
  if (!body || !body.getBody().hasOneBlock() || body.getNumResults() != 1)
    return {};
  return {loop.getInit(), body.front().getTerminator()->getOperand(0)};
}

bool Tracer::forEachSource(Value value, ArrayRef<int64_t> path,
                           function_ref<void(Value, ArrayRef<int64_t>)> visit) {
  auto visitLoop = [&](Operation *op) {
    auto loop = dyn_cast<WhileOp>(op);
    SmallVector<Value, 2> states =
        loop ? getLoopStates(loop) : SmallVector<Value, 2>();
    for (Value state : states)
      visit(state, path);
    return !states.empty();
  };
  // A loop whose body yields another shape than it takes could go on for ever.
  if (path.size() > kMaxNesting)
    return false;
  Operation *op = value.getDefiningOp();
  if (!op) {
    auto owner = dyn_cast<func::FuncOp>(value.getParentBlock()->getParentOp());
    ArrayRef<Operation *> callers = computations.getCallers(owner);
    return !callers.empty() && llvm::all_of(callers, visitLoop);
  }
  if (isa<AsyncStartOp>(op))
    return path.empty();
  if (auto element = dyn_cast<GetTupleElementOp>(op)) {
    SmallVector<int64_t> longer = {element.getIndex()};
    llvm::append_range(longer, path);
    visit(element.getTuple(), longer);
    return true;
  }
  if (isa<TupleOp>(op) && !path.empty() && path[0] < op->getNumOperands()) {
    visit(op->getOperand(path[0]), path.drop_front());
    return true;
  }
  if (op->hasTrait<IdentityTrait>() ||
      (op->hasTrait<AsyncStepTrait>() && op->hasTrait<YieldsStateTrait>() &&
       path.empty())) {
    visit(op->getOperand(0), path);
    return true;
  }
  return visitLoop(op);
}

unsigned Tracer::trace(Operation *op) {
  unsigned traced = getNumber(
      isa<AsyncDoneOp>(op) ? op->getOperand(0) : op->getResult(0), {});
  for (; expanded < places.size(); ++expanded) {
    auto [value, path] = (places.begin() + expanded)->first;
    if (!forEachSource(value, path, [&](Value from, ArrayRef<int64_t> at) {
          classes.join(expanded, getNumber(from, at));
        }))
      unknown.push_back(expanded);
  }
  return traced;
}

DenseSet<unsigned> Tracer::finish() {
  classes.compress();
  DenseSet<unsigned> open;
  for (unsigned place : unknown)
    open.insert(classes[place]);
  return open;
}

std::vector<AsyncAction>
hlolite::findAsyncActions(const Computations &computations) {
  Tracer tracer(computations);
  SmallVector<std::pair<Operation *, unsigned>> placed;
  TraitCache<AsyncStepTrait> isStep;
  for (func::FuncOp computation : computations.getAll())
    computation.walk([&](Operation *op) {
      if (isStep(op))
        placed.emplace_back(op, tracer.trace(op));
    });
  DenseSet<unsigned> open = tracer.finish();

  llvm::MapVector<unsigned, AsyncAction> byClass;
  for (auto [op, place] : placed)
    byClass[tracer.getClass(place)].ops.push_back(op);
  std::vector<AsyncAction> actions;
  for (auto &[number, action] : byClass) {
    if (open.contains(number) ||
        llvm::none_of(action.ops, llvm::IsaPred<AsyncStartOp>))
      action.looseEnd =
          *llvm::find_if_not(action.ops, llvm::IsaPred<AsyncStartOp>);
    else if (llvm::none_of(action.ops, llvm::IsaPred<AsyncDoneOp>))
      action.looseEnd = action.ops.back();
    actions.push_back(std::move(action));
  }
  return actions;
}
