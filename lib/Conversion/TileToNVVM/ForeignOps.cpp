//===- ForeignOps.cpp - Lowering other dialects' ops ----------------------===//

#include "tile/Conversion/TileToNVVM/ForeignOps.h"

#include "Fragment.h"
#include "Patterns.h"
#include "tile/Dialect/Tile/Analysis/ForeignLayouts.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;

SmallVector<Value> tile::unpackElements(OpBuilder &builder, Location location,
                                        RankedTensorType tile,
                                        ValueRange values) {
  Emitter emitter(builder, location);
  Fragment fragment = Fragment::unpack(emitter, tile, values);
  SmallVector<Value> elements;
  for (Bits offset : getThreadLayout(tile).getLiveRegisters())
    elements.push_back(fragment.get(offset));
  return elements;
}

SmallVector<Value> tile::packElements(OpBuilder &builder, Location location,
                                      RankedTensorType tile,
                                      ValueRange elements) {
  Emitter emitter(builder, location);
  Fragment fragment(emitter, tile.getElementType());
  SmallVector<Bits> live = getThreadLayout(tile).getLiveRegisters();
  for (auto [offset, element] : llvm::zip_equal(live, elements))
    fragment.set(offset, element);
  return fragment.pack(tile);
}

SmallVector<Value> tile::getElementIndices(OpBuilder &builder,
                                           Location location,
                                           RankedTensorType tile,
                                           unsigned dim) {
  Emitter emitter(builder, location);
  ThreadLayout layout = getThreadLayout(tile);
  Elements elements(emitter, layout.shape, layout.getThreads(),
                    emitter.getThread());
  SmallVector<Value> indices;
  for (Bits offset : layout.getLiveRegisters())
    indices.push_back(elements.getIndex(dim, offset));
  return indices;
}

LogicalResult tile::populateForeignPatterns(Operation *kernel,
                                            LoweringPatterns &patterns) {
  llvm::SmallPtrSet<Dialect *, 2> dialects;
  WalkResult result = kernel->walk([&](ForeignOp op) -> WalkResult {
    for (const ForeignTile &tile : getForeignTiles(op))
      if (getLayoutAttr(tile.value.getType()) != tile.layout)
        return reportUnprepared(op, "a tile lacks the layout that it needs",
                                "tile-expand-conversions");
    auto *lowering = dyn_cast<ConvertTileToNVVMInterface>(op->getDialect());
    if (!lowering)
      return emitError(op.getLoc())
             << "cannot lower '" << op->getName()
             << "': its dialect has no patterns; add a "
                "ConvertTileToNVVMInterface to it, or replace the op first";
    if (dialects.insert(op->getDialect()).second)
      lowering->populatePatterns(patterns.converter, patterns.set);
    return success();
  });
  return failure(result.wasInterrupted());
}
