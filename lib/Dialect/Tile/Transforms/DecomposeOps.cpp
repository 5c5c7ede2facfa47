//===- DecomposeOps.cpp - Ops that others can express ---------------------===//

#include "DecomposeNarrow.h"
#include "KernelPass.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "tile/Dialect/Tile/IR/Clusters.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_DECOMPOSEOPSPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

/// The type of half of `pair`, with its last dimension and without a layout.
static Type getHalfType(RankedTensorType pair) {
  SmallVector<int64_t> shape(pair.getShape());
  shape.back() = 1;
  return RankedTensorType::get(shape, pair.getElementType());
}

/// What `op` says of a block's cluster, from the block's place in the grid.
template <typename Op>
static Value locateCluster(Op op, const ClusterShape &shape) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  gpu::Dimension dim = op.getDimension();
  Value size = arith::ConstantIndexOp::create(builder, shape[unsigned(dim)]);
  if (isa<gpu::ClusterDimBlocksOp>(*op))
    return size;
  Value blocks = isa<gpu::ClusterDimOp>(*op)
                     ? Value(gpu::GridDimOp::create(builder, dim))
                     : gpu::BlockIdOp::create(builder, dim);
  if (isa<gpu::ClusterBlockIdOp>(*op))
    return arith::RemUIOp::create(builder, blocks, size);
  return arith::DivUIOp::create(builder, blocks, size);
}

static LogicalResult decomposeClusterOps(FunctionOpInterface kernel) {
  FailureOr<ClusterShape> shape = getClusterShape(kernel);
  if (failed(shape))
    return failure();
  kernel.walk([&](Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case<gpu::ClusterIdOp, gpu::ClusterDimOp, gpu::ClusterBlockIdOp,
              gpu::ClusterDimBlocksOp>([&](auto query) {
          query.replaceAllUsesWith(locateCluster(query, *shape));
          query.erase();
        });
  });
  return success();
}

/// The ops whose results stand for those of `op`; none if it stays.
static SmallVector<Value> decompose(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (auto expand = dyn_cast<ExpandDimsOp>(op))
    return {ReshapeOp::create(builder, expand.getType(), expand.getSource())};

  if (auto join = dyn_cast<JoinOp>(op)) {
    SmallVector<Value> halves;
    for (Value half : join->getOperands())
      halves.push_back(
          ReshapeOp::create(builder, getHalfType(join.getType()), half));
    return {ConcatOp::create(builder, join.getType(), halves,
                             join.getType().getRank() - 1)};
  }

  SmallVector<Value> results;
  if (auto split = dyn_cast<SplitOp>(op)) {
    RankedTensorType pair = split.getSource().getType();
    for (OpResult result : split->getResults()) {
      SmallVector<int64_t> offsets(pair.getRank());
      offsets.back() = result.getResultNumber();
      Value half =
          ExtractSliceOp::create(builder, getHalfType(pair), split.getSource(),
                                 offsets, DenseI64ArrayAttr());
      results.push_back(ReshapeOp::create(builder, result.getType(), half));
    }
  }
  return results;
}

static LogicalResult decomposeOps(FunctionOpInterface kernel,
                                  const Target &target) {
  if (failed(decomposeClusterOps(kernel)))
    return failure();
  kernel.walk([&](Operation *op) {
    SmallVector<Value> results = decompose(op);
    for (Value result : results)
      result.getDefiningOp()->setDiscardableAttrs(
          op->getDiscardableAttrDictionary());
    if (results.empty())
      results = tile::detail::decomposeNarrowOp(op, target);
    if (results.empty())
      return;
    op->replaceAllUsesWith(results);
    op->erase();
  });
  return success();
}

namespace {
struct DecomposeOps : tile::impl::DecomposeOpsPassBase<DecomposeOps> {
  void runOnOperation() override {
    if (failed(tile::detail::rewriteKernels(getOperation(), decomposeOps)))
      signalPassFailure();
  }
};
} // namespace
