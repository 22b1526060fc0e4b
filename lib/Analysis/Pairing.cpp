// The rules for who may use a start, and what a done may wait for.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analysis/Pairing.h"

#include "Dialect/OpSpec.h"
#include "HloLite/Analysis/Computations.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::hlolite;

/// Where a pipelined loop carries a state from one iteration to the next.
static bool carriesOn(Operation *user) {
  return isa<TupleOp, WhileOp, OptBarrierOp, AddDependencyOp, CallOp>(user);
}

/// The users of `start`, less those that only order other instructions by it.
static llvm::SmallSetVector<Operation *, 2> getUsers(Operation *start) {
  llvm::SmallSetVector<Operation *, 2> users;
  for (OpOperand &use : getDataUses(start->getResult(0))) {
    auto call = dyn_cast<CustomCallOp>(use.getOwner());
    if (!call || call.getCustomCallTarget() != "control_dep")
      users.insert(use.getOwner());
  }
  return users;
}

/// Whether a state leaves a loop body, or the body of an async-start.
static bool isInnerRoot(Operation *user) {
  return isa<func::ReturnOp>(user) &&
         cast<SymbolOpInterface>(user->getParentOp()).isPrivate();
}

static LogicalResult checkOneUser(Operation *start, StringRef expected,
                                  function_ref<bool(Operation *)> isExpected) {
  auto users = getUsers(start);
  if (users.size() > 1)
    users.remove_if(llvm::IsaPred<func::ReturnOp>);
  if (users.size() == 1 && isExpected(users.front()))
    return success();
  InFlightDiagnostic error = emitErrorAbout(start)
                             << "must be used by one " << expected
                             << " and nothing else";
  for (Operation *user : users)
    if (!isa<func::ReturnOp>(user))
      error.attachNote(user->getLoc()) << "it is used by " << describe(user);
  return error;
}

static LogicalResult checkSource(Operation *done, StringRef expected,
                                 function_ref<bool(Operation *)> isExpected) {
  if (isExpected(done->getOperand(0).getDefiningOp()))
    return success();
  Operation *source = getInstruction(done->getOperand(0));
  return emitErrorAbout(done) << "must wait for " << expected << ", not for "
                              << (source ? describe(source) : "a parameter");
}

template <typename Start, typename Done>
static LogicalResult checkPair(Operation *op) {
  if (isa<Start>(op))
    return checkOneUser(op, Done::getSpec().opcode, llvm::IsaPred<Done>);
  if (isa<Done>(op))
    return checkSource(op, Start::getSpec().opcode, [](Operation *source) {
      return isa_and_present<Start>(source);
    });
  return success();
}

template <typename Start, typename Done>
static LogicalResult checkTransfer(Operation *op) {
  if (isa<Start>(op))
    return checkOneUser(op, Done::getSpec().opcode, [](Operation *user) {
      return isa<Done, TupleOp>(user) || isInnerRoot(user);
    });
  auto done = dyn_cast<Done>(op);
  if (!done)
    return success();
  auto start = done.getStart().template getDefiningOp<Start>();
  if (start && (start.getChannelId() != done.getChannelId() ||
                start.getIsHostTransfer().value_or(false) !=
                    done.getIsHostTransfer().value_or(false)))
    return emitErrorAbout(op) << "differs from " << describe(start)
                              << " in channel_id or is_host_transfer";
  return checkSource(op, Start::getSpec().opcode, [](Operation *source) {
    return isa_and_present<Start, GetTupleElementOp>(source);
  });
}

static LogicalResult checkThread(Operation *step) {
  constexpr StringLiteral kThread = "async_execution_thread";
  auto start = step->getOperand(0).getDefiningOp<AsyncStartOp>();
  auto thread = step->getAttrOfType<StringAttr>(kThread);
  if (start && thread &&
      thread != start.getAsyncExecutionThread().value_or(kMainThread))
    return emitErrorAbout(step)
           << "has another " << kThread << " than " << describe(start);
  return success();
}

static LogicalResult checkAction(Operation *op) {
  if (isa<AsyncUpdateOp, AsyncDoneOp>(op) && failed(checkThread(op)))
    return failure();
  if (isa<AsyncUpdateOp, AsyncDoneOp>(op) &&
      failed(checkSource(op, "async-start", [](Operation *source) {
        return !source || carriesOn(source) ||
               isa<AsyncStartOp, AsyncUpdateOp, GetTupleElementOp>(source);
      })))
    return failure();
  if (!isa<AsyncStartOp, AsyncUpdateOp>(op))
    return success();
  return checkOneUser(op, "async-update or async-done", [](Operation *user) {
    return isa<AsyncUpdateOp, AsyncDoneOp>(user) || carriesOn(user) ||
           isInnerRoot(user);
  });
}

LogicalResult hlolite::checkPairing(Operation *op) {
  return success(
      succeeded(checkAction(op)) &&
      succeeded(checkPair<CopyStartOp, CopyDoneOp>(op)) &&
      succeeded(checkPair<AllReduceStartOp, AllReduceDoneOp>(op)) &&
      succeeded(checkPair<AllGatherStartOp, AllGatherDoneOp>(op)) &&
      succeeded(
          checkPair<CollectivePermuteStartOp, CollectivePermuteDoneOp>(op)) &&
      succeeded(checkTransfer<SendOp, SendDoneOp>(op)) &&
      succeeded(checkTransfer<RecvOp, RecvDoneOp>(op)));
}
