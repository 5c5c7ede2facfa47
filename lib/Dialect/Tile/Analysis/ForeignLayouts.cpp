//===- ForeignLayouts.cpp - What a foreign op's tiles need ----------------===//

#include "tile/Dialect/Tile/Analysis/ForeignLayouts.h"

#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/Verify.h"

using namespace mlir;
using namespace tile;

SmallVector<ForeignTile> tile::getForeignTiles(ForeignOp op) {
  SmallVector<ForeignTile> tiles;
  for (OpResult result : op->getResults())
    if (isa<RankedTensorType>(result.getType()))
      tiles.push_back({result, nullptr, op.getDemandedResultLayout(result)});
  for (OpOperand &use : op->getOpOperands())
    if (isa<RankedTensorType>(use.get().getType()))
      tiles.push_back({use.get(), &use, op.getDemandedOperandLayout(use)});

  std::optional<Attribute> common;
  for (ForeignTile &tile : tiles) {
    tile.isDemanded = tile.layout != nullptr;
    if (tile.isDemanded)
      continue;
    if (!common)
      common = getLayoutAttr(tile.value.getType());
    tile.layout = *common;
  }
  return tiles;
}

LogicalResult tile::checkForeignOp(ForeignOp op) {
  auto refuse = [&] {
    return emitError(op.getLoc()) << "'" << op->getName() << "' ";
  };
  auto isOurs = llvm::IsaPred<SharedType, TokenType>;
  if (op->getNumRegions() || llvm::any_of(op->getOperandTypes(), isOurs) ||
      llvm::any_of(op->getResultTypes(), isOurs))
    return refuse() << "has a region, a buffer or a token, which an op of "
                       "another dialect may not; pass it tiles";

  std::optional<ArrayRef<int64_t>> common;
  for (const ForeignTile &tile : getForeignTiles(op)) {
    ArrayRef<int64_t> shape = cast<ShapedType>(tile.value.getType()).getShape();
    if (tile.isDemanded) {
      if (Error error = verifyThreadLayout(tile.layout, shape, op))
        return refuse() << "demands " << tile.layout << " of "
                        << tile.value.getType() << ": "
                        << toString(std::move(error));
    } else if (std::exchange(common, shape).value_or(shape) != shape) {
      return refuse() << "leaves the layouts of tiles of different shapes "
                         "open; demand a layout of all but those of one shape";
    }
  }
  return success();
}
