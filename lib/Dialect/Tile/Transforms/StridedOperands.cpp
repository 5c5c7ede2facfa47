//===- StridedOperands.cpp - Narrow elements that must be turned ----------===//

#include "StridedOperands.h"

#include "Queries.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

StridedOperands::StridedOperands(Operation *kernel,
                                 const KernelAnalysis &analysis)
    : analysis(analysis) {
  auto add = [&](Operation *op, Value buffer) {
    for (const BufferSource &source : analysis.getSources(buffer))
      writers[source.allocation].push_back({op, source.window.dims});
  };
  kernel->walk([&](Operation *op) {
    if (auto copy = dyn_cast<AsyncCopyOp>(op))
      add(op, copy.getBuffer());
    else if (auto store = dyn_cast<LocalStoreOp>(op))
      add(op, store.getBuffer());
  });
}

bool StridedOperands::visitTile(Axis axis, SmallVectorImpl<Axis> &work) const {
  auto [tile, dim] = axis;
  if (auto argument = dyn_cast<BlockArgument>(tile)) {
    if (auto loop = dyn_cast<scf::ForOp>(argument.getOwner()->getParentOp()))
      work.emplace_back(loop.getTiedLoopInit(argument)->get(), dim);
    return false;
  }
  Operation *op = tile.getDefiningOp();
  if (auto load = dyn_cast<LoadOp>(op))
    return getElementBits(tile) <= 8 &&
           analysis.getGlobalView(load).contiguousDim != dim;
  if (auto transpose = dyn_cast<TransposeOp>(op))
    work.emplace_back(transpose.getSource(), transpose.getPermutation()[dim]);
  else if (isa<LocalLoadOp, ConvertLayoutOp, ExtractSliceOp>(op))
    work.emplace_back(op->getOperand(0), dim);
  else if (op->hasTrait<OpTrait::Elementwise>() && !isa<arith::SelectOp>(op))
    // The other operands are mostly scales and zero points.
    work.emplace_back(op->getOperand(0), dim);
  return false;
}

bool StridedOperands::visitBuffer(Axis axis,
                                  SmallVectorImpl<Axis> &work) const {
  auto [buffer, dim] = axis;
  if (getElementBits(buffer) > 8)
    return false;
  if (std::optional<SharedView> view =
          llvm::expectedToOptional(analysis.getSharedView(buffer));
      view && std::abs(view->getTypicalOffset(view->window.shape.pack(dim, 1)) -
                       view->getTypicalOffset(0)) > 1)
    return true;

  // The elements may have been turned on their way into the buffer.
  for (const BufferSource &source : analysis.getSources(buffer)) {
    auto found = writers.find(source.allocation);
    if (found == writers.end())
      continue;
    for (const auto &[op, dims] : found->second) {
      unsigned own = llvm::find(dims, source.window.dims[dim]) - dims.begin();
      if (own == dims.size())
        continue;
      if (auto store = dyn_cast<LocalStoreOp>(op))
        work.emplace_back(store.getValue(), own);
      else if (analysis.getGlobalView(cast<GlobalAccessOp>(op)).contiguousDim !=
               own)
        return true;
    }
  }
  return false;
}

bool StridedOperands::isStrided(Value value, unsigned dim) {
  DenseSet<Axis> seen;
  SmallVector<Axis> work = {{value, dim}};
  while (!work.empty()) {
    Axis axis = work.pop_back_val();
    if (cleared.contains(axis) || !seen.insert(axis).second)
      continue;
    if (isTile(axis.first.getType()) ? visitTile(axis, work)
                                     : visitBuffer(axis, work))
      return true;
  }
  cleared.insert_range(seen);
  return false;
}
