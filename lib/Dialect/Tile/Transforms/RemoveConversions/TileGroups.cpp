//===- TileGroups.cpp - The tiles that share a layout ---------------------===//

#include "TileGroups.h"

#include "../CarriedValues.h"
#include "../Queries.h"
#include "../TileConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Verify.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

static bool isRankedTile(Value value) {
  return isa<RankedTensorType>(value.getType());
}

static const void *getKey(Value tile) { return tile.getAsOpaquePointer(); }

static const void *getKey(OpOperand &use) {
  return isRematerializable(use.get()) ? &use : getKey(use.get());
}

TileGroup &TileGroups::getGroup(Value tile) {
  return groups[indices.at(getKey(tile))];
}

TileGroup &TileGroups::getGroup(OpOperand &use) {
  return groups[indices.at(getKey(use))];
}

/// Whether `op` ties its tiles together, or passes them to one that does.
static bool ties(Operation *op) {
  if (isa<scf::YieldOp, scf::ConditionOp>(op))
    op = op->getParentOp();
  return isStructured(op) || (isElementwise(op) && !isKept(op));
}

static llvm::EquivalenceClasses<const void *> tieTiles(Operation *kernel) {
  llvm::EquivalenceClasses<const void *> classes;
  auto tie = [&](ArrayRef<OpOperand *> uses, ValueRange tiles) {
    if (!isRankedTile(tiles.front()))
      return;
    for (Value tile : tiles)
      classes.unionSets(getKey(tiles.front()), getKey(tile));
    for (OpOperand *use : uses)
      if (isRankedTile(use->get()))
        classes.unionSets(getKey(tiles.front()), getKey(*use));
  };
  kernel->walk([&](Operation *op) {
    for (const CarriedValue &carried : getCarriedValues(op))
      tie(carried.sources, carried.targets);
    if (isElementwise(op) && !isKept(op))
      tie(llvm::to_vector(llvm::make_pointer_range(op->getOpOperands())),
          op->getResults());
  });
  return classes;
}

static bool isOpaque(RankedTensorType type, Operation *kernel) {
  return llvm::errorToBool(verifyTile(type, kernel)) ||
         (type.getEncoding() && isTooLarge(getThreadLayout(type)));
}

/// Whether `tile` is a constant that cannot be made anew, such as a resource.
static bool isExternal(Value tile) {
  auto constant = tile.getDefiningOp<arith::ConstantOp>();
  return constant && !isa<DenseElementsAttr>(constant.getValue());
}

TileGroups::TileGroups(Operation *kernel) {
  llvm::EquivalenceClasses<const void *> classes = tieTiles(kernel);
  DenseMap<Type, bool> opaque;
  auto add = [&](const void *key, Value tile) {
    auto type = cast<RankedTensorType>(tile.getType());
    auto [leader, isNew] =
        indices.try_emplace(classes.getOrInsertLeaderValue(key), groups.size());
    unsigned index = leader->second;
    indices[key] = index;
    if (isNew)
      groups.push_back({type, type.getEncoding()});
    if (!opaque.contains(type))
      opaque[type] = isOpaque(type, kernel);
    TileGroup &group = groups[index];
    group.isOpaque |= opaque[type] || type.getEncoding() != group.layout ||
                      type.getShape() != group.type.getShape();
    group.isFixed |= group.isOpaque || !group.layout || isExternal(tile);
    return Border::Port{tile, index};
  };

  kernel->walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (Region &region : op->getRegions())
      for (BlockArgument argument : region.getArguments())
        if (isRankedTile(argument))
          groups[add(getKey(argument), argument).group].isFixed |=
              !ties(op) || isKept(op);

    Border border = {op};
    for (Value result : op->getResults())
      if (isRankedTile(result) && !isRematerializable(result))
        border.ports.push_back(add(getKey(result), result));
    for (OpOperand &use : op->getOpOperands())
      if (isRankedTile(use.get()))
        border.ports.push_back(add(getKey(use), use.get()));
    if (border.ports.empty())
      return;

    if (ties(op)) {
      for (const Border::Port &port : border.ports)
        groups[port.group].isFixed |= isKept(op);
      if (isElementwise(op))
        groups[border.ports.front().group].numSteps +=
            getWeight(op->getBlock());
      return;
    }
    for (const Border::Port &port : border.ports) {
      SmallVectorImpl<unsigned> &touching = groups[port.group].borders;
      if (touching.empty() || touching.back() != borders.size())
        touching.push_back(borders.size());
    }
    borders.push_back(std::move(border));
  });
}
