//===- TileConverter.cpp - Gives uses the layouts they need ---------------===//

#include "TileConverter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/TileOps.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

bool tile::detail::isRematerializable(Value tile) {
  return isa_and_present<arith::ConstantOp, tensor::SplatOp, IotaOp>(
      tile.getDefiningOp());
}

Value tile::detail::rematerialize(Operation *op, Attribute layout) {
  auto type = cast<ShapedType>(withLayout(op->getResultTypes()[0], layout));
  Operation *copy = OpBuilder(op).clone(*op);
  copy->getResult(0).setType(type);
  if (auto constant = dyn_cast<arith::ConstantOp>(copy))
    constant.setValueAttr(
        cast<DenseElementsAttr>(constant.getValue()).reshape(type));
  return copy->getResult(0);
}

Value tile::detail::convertLayout(OpBuilder &builder, Location loc, Value tile,
                                  Attribute layout) {
  if (getLayoutAttr(tile.getType()) == layout)
    return tile;
  return ConvertLayoutOp::create(builder, loc,
                                 withLayout(tile.getType(), layout), tile);
}

void tile::detail::produceIn(OpResult result, Attribute layout) {
  Type wanted = result.getType();
  if (getLayoutAttr(wanted) == layout)
    return;
  result.setType(withLayout(wanted, layout));
  OpBuilder builder(result.getOwner()->getNextNode());
  auto conversion =
      ConvertLayoutOp::create(builder, result.getLoc(), wanted, result);
  result.replaceAllUsesExcept(conversion, conversion);
}

/// The outermost loop around `use` that does not define its value, else the
/// user.
static Operation *findAnchor(OpOperand &use) {
  Operation *anchor = use.getOwner();
  for (Operation *op = anchor; op->getBlock() != use.get().getParentBlock();) {
    op = op->getParentOp();
    if (isa<LoopLikeOpInterface>(op))
      anchor = op;
  }
  return anchor;
}

TileConverter::~TileConverter() {
  for (Operation *op : rematerialized)
    if (op->use_empty() &&
        (!isKept(op) || !getLayoutAttr(op->getResultTypes()[0])))
      op->erase();
}

Value TileConverter::findCopy(OpOperand &use, Attribute layout) const {
  Value tile = use.get();
  if (getLayoutAttr(tile.getType()) == layout)
    return tile;
  for (Operation *op = use.getOwner();; op = op->getParentOp()) {
    Value copy = copies.lookup({tile, layout, op->getBlock()});
    if (copy || op->getBlock() == tile.getParentBlock())
      return copy;
  }
}

bool TileConverter::isFree(OpOperand &use, Attribute layout) const {
  return isRematerializable(use.get()) || findCopy(use, layout);
}

void TileConverter::convert(OpOperand &use, Attribute layout) {
  Value tile = use.get(), copy = findCopy(use, layout);
  if (copy)
    return use.set(copy);
  if (isRematerializable(tile)) {
    copy = rematerialize(tile.getDefiningOp(), layout);
    rematerialized.insert(tile.getDefiningOp());
  } else {
    OpBuilder builder(findAnchor(use));
    copy = ConvertLayoutOp::create(builder, use.getOwner()->getLoc(),
                                   withLayout(tile.getType(), layout), tile);
  }
  copies[{tile, layout, copy.getParentBlock()}] = copy;
  use.set(copy);
}
