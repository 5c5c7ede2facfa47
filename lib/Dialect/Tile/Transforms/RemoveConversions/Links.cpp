//===- Links.cpp - Ops whose layouts follow from one ----------------------===//

#include "Links.h"

#include "../Queries.h"
#include "../SliceRoutes.h"
#include "../Slicing.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Plan/Bitcast.h"
#include "tile/Plan/Dot.h"
#include "tile/Plan/Reshape.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

std::optional<unsigned> tile::detail::getMainPort(const Border &border) {
  Operation *op = border.op;
  if (isKept(op))
    return std::nullopt;
  if (auto reshape = dyn_cast<ReshapeOp>(op); reshape && !reshape.getScratch())
    return 1;
  if (isa<BitcastOp, ExtractSliceOp, TransposeOp>(op))
    return 1;
  if (isa<ConcatOp, BroadcastOp, MaskedLoadOp, MaskedStoreOp, GatherOp,
          ScatterOp>(op))
    return 0;
  return std::nullopt;
}

/// The layout at the other end of `op` from `layout`, if no data need move.
static std::optional<ThreadLayout>
crossBitcast(BitcastOp op, const ThreadLayout &layout, const TileShape &shape) {
  ThreadLayout other = getBitcastLayout(layout, shape, op.getDim());
  return isFreeBitcast(layout, other, op.getDim()) ? std::optional(other)
                                                   : std::nullopt;
}

/// Where `port` of a slice or a concatenation lies in the main tile.
static SliceWindow getWindowOfPort(const Border &link, unsigned port) {
  return getWindows(link.op)[isa<ConcatOp>(link.op) ? port - 1 : 0];
}

std::optional<ThreadLayout> tile::detail::follow(const Border &link,
                                                 unsigned port,
                                                 const ThreadLayout &main) {
  TileShape shape = getTileShape(link.ports[port].tile);
  if (isa<ExtractSliceOp, ConcatOp>(link.op))
    return getSliceLayout(main, getWindowOfPort(link, port));
  if (auto transpose = dyn_cast<TransposeOp>(link.op))
    return main.permute(transpose.getPermutation());
  if (isa<ReshapeOp>(link.op))
    return getReshapedLayout(main, shape);
  if (auto bitcast = dyn_cast<BitcastOp>(link.op))
    return crossBitcast(bitcast, main, shape);
  if (isa<BroadcastOp>(link.op))
    return getBroadcastSource(main, shape);
  return shape == main.shape ? main : getRowsLayout(main);
}

std::optional<ThreadLayout> tile::detail::precede(const Border &link,
                                                  unsigned port,
                                                  const ThreadLayout &layout) {
  Value main = link.ports[*getMainPort(link)].tile;
  TileShape shape = getTileShape(main);
  if (auto transpose = dyn_cast<TransposeOp>(link.op))
    return layout.permute(invertPermutationVector(transpose.getPermutation()));
  if (isa<ReshapeOp>(link.op))
    return getReshapedLayout(layout, shape);
  if (auto bitcast = dyn_cast<BitcastOp>(link.op))
    return crossBitcast(bitcast, layout, shape);
  if (!isa<ExtractSliceOp, ConcatOp>(link.op))
    return layout.shape == shape ? std::optional(layout) : std::nullopt;

  // The replicas of a small piece must not multiply the whole's registers.
  auto whole = getSourceLayout(layout, shape, getWindowOfPort(link, port));
  if (whole && countReplicaBits(*whole) >
                   countReplicaBits(getThreadLayout(main.getType())))
    return std::nullopt;
  return whole;
}

bool tile::detail::fits(const Border &link, ArrayRef<Attribute> layouts) {
  auto getMatrix = [&](unsigned port) {
    return getThreadLayout(
        withLayout(link.ports[port].tile.getType(), layouts[port]));
  };
  auto ports = llvm::seq<unsigned>(layouts.size());
  if (isa<ExtractSliceOp, ConcatOp>(link.op) &&
      !llvm::is_contained(layouts, Attribute()))
    return isFreeRoute(link.op, llvm::map_to_vector<2>(ports, getMatrix));

  unsigned mainPort = *getMainPort(link);
  if (!layouts[mainPort])
    return true;
  ThreadLayout main = getMatrix(mainPort);
  return llvm::all_of(ports, [&](unsigned port) {
    if (port == mainPort)
      return true;
    std::optional<ThreadLayout> needed = follow(link, port, main);
    return needed &&
           (!layouts[port] || haveSameRegisters(*needed, getMatrix(port)));
  });
}
