// Ids of resources, and the rule that a resource has one type.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HloLite/Dialect/ResourceHandle.h"

#include "HloLite/Dialect/Annotations.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace mlir::hlolite;

#include "HloLite/Dialect/ResourceHandle.cpp.inc"

StringRef hlolite::getDeviceOrEmpty(Operation *op) {
  auto device = op->getAttrOfType<StringAttr>("device");
  return device ? device.getValue() : "";
}

static int64_t getOrAssignId(const ResourceHandle &handle, ResourceIdMap &idMap,
                             int64_t &nextId) {
  auto [entry, isNew] = idMap.try_emplace(handle, nextId);
  nextId += isNew;
  return entry->second;
}

ResourceHandleValueAndId hlolite::getResourceHandleValueAndIdBase(
    StringRef container, StringRef sharedName, StringRef device, Value resource,
    ResourceIdMap &idMap, int64_t &nextId) {
  if (isResourceHandleAnonymous(sharedName))
    return {resource, nextId++};
  return {resource,
          getOrAssignId({container, sharedName, device}, idMap, nextId)};
}

ResourceHandleValueAndId hlolite::getOpInstanceValueAndId(Value resource,
                                                          ResourceIdMap &idMap,
                                                          int64_t &nextId) {
  return {resource,
          getOrAssignId({{}, {}, {}, resource.getDefiningOp()}, idMap, nextId)};
}

static void reportTwoTypes(Value first, Value second,
                           const ResourceHandle &resource) {
  InFlightDiagnostic error = emitError(second.getLoc()) << "the resource ";
  if (!resource.name.empty())
    error << quote(resource.name) << " ";
  error << "is " << second.getType() << " here, but was " << first.getType();
  error.attachNote(first.getLoc()) << "its first handle is here";
}

LogicalResult hlolite::verifyResourceTypes(Operation *module) {
  SmallVector<ResourceHandleAllocatorInterface> allocators;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != module && op->hasTrait<OpTrait::SymbolTable>())
      return WalkResult::skip();
    if (auto allocator = dyn_cast<ResourceHandleAllocatorInterface>(op))
      allocators.push_back(allocator);
    return WalkResult::advance();
  });
  // To grow, the map would hash all names again.
  ResourceIdMap idMap;
  idMap.reserve(allocators.size());
  int64_t nextId = 0;
  DenseMap<int64_t, Value> firstHandles(allocators.size());
  for (ResourceHandleAllocatorInterface allocator : allocators)
    for (ResourceHandleValueAndId handle :
         allocator.getResourceHandleValueAndIdList(idMap, nextId)) {
      Value first =
          firstHandles.try_emplace(handle.id, handle.value).first->second;
      if (first.getType() == handle.value.getType())
        continue;
      auto named = llvm::find_if(
          idMap, [&](const auto &entry) { return entry.second == handle.id; });
      reportTwoTypes(first, handle.value,
                     named == idMap.end() ? ResourceHandle() : named->first);
      return failure();
    }
  return success();
}
