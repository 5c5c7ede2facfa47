//===- TileBuilder.cpp - Tile ops from labelled dimensions ----------------===//

#include "TileBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tile;
using namespace tile::upstream;

Labels tile::upstream::countLabels(int64_t rank) {
  return llvm::to_vector(llvm::seq(rank));
}

std::optional<Labels> tile::upstream::getLabels(AffineMap map) {
  Labels labels;
  for (AffineExpr result : map.getResults()) {
    auto dim = dyn_cast<AffineDimExpr>(result);
    if (dim ? llvm::is_contained(labels, dim.getPosition()) : result != 0)
      return std::nullopt;
    labels.push_back(dim ? int64_t(dim.getPosition()) : kNoLabel);
  }
  return labels;
}

ArrayRef<int64_t> tile::upstream::getShape(Value value) {
  auto type = value ? dyn_cast<ShapedType>(value.getType()) : ShapedType();
  return type ? type.getShape() : ArrayRef<int64_t>();
}

Type tile::upstream::getTileType(Type type) {
  if (!isa<VectorType, RankedTensorType>(type))
    return type;
  auto shaped = cast<ShapedType>(type);
  return RankedTensorType::get(shaped.getShape(), shaped.getElementType());
}

static RankedTensorType getTypeLike(Value value, ArrayRef<int64_t> shape) {
  return RankedTensorType::get(shape, getElementTypeOrSelf(value));
}

InFlightDiagnostic TileBuilder::refuse() {
  return mlir::emitError(op->getLoc(), "cannot convert '")
         << op->getName() << "' to tile ops: ";
}

Value TileBuilder::convert(Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (isa<TensorType>(type) && isa<TensorType>(value.getType()))
    return ConvertLayoutOp::create(*this, type, value);
  SmallVector<Value, 1> results;
  createOrFold<UnrealizedConversionCastOp>(results, type, value);
  return results.front();
}

Value TileBuilder::getTile(Value operand) {
  return convert(operand, getTileType(operand.getType()));
}

LogicalResult TileBuilder::replace(ValueRange tiles) {
  for (auto [result, tile] : llvm::zip_equal(op->getResults(), tiles))
    result.replaceAllUsesWith(convert(tile, result.getType()));
  op->erase();
  return success();
}

ValueRange TileBuilder::cloneOn(Operation *model, ValueRange operands) {
  // A select's condition may be a scalar, but its last operand is not.
  ArrayRef<int64_t> shape = getShape(operands.back());
  Operation *copy = clone(*model);
  copy->setOperands(operands);
  for (Value result : copy->getResults())
    if (!shape.empty())
      result.setType(getTypeLike(result, shape));
  return copy->getResults();
}

Value TileBuilder::getZeros(Type type) {
  return arith::ConstantOp::create(*this, getZeroAttr(getTileType(type)));
}

Value TileBuilder::reshape(Value tile, ArrayRef<int64_t> shape) {
  if (getShape(tile) == shape)
    return tile;
  if (getShape(tile).empty())
    return tensor::SplatOp::create(*this, tile, getTypeLike(tile, shape));
  // Only a reduction turns a tile into a scalar.
  if (shape.empty())
    return reduce(reshape(tile, {1}), 0,
                  [](Value only, Value) { return only; });
  return ReshapeOp::create(*this, getTypeLike(tile, shape), tile);
}

Value TileBuilder::slice(Value tile, ArrayRef<int64_t> offsets,
                         ArrayRef<int64_t> shape, ArrayRef<int64_t> steps) {
  bool hasSteps = llvm::any_of(steps, [](int64_t step) { return step != 1; });
  return createOrFold<ExtractSliceOp>(
      getTypeLike(tile, shape), tile, getDenseI64ArrayAttr(offsets),
      hasSteps ? getDenseI64ArrayAttr(steps) : DenseI64ArrayAttr());
}

Value TileBuilder::transpose(Value tile, ArrayRef<int64_t> order) {
  if (llvm::is_sorted(order))
    return tile;
  auto shape = llvm::map_to_vector(
      order, [&](int64_t dim) { return getShape(tile)[dim]; });
  return TransposeOp::create(*this, getTypeLike(tile, shape), tile,
                             order.size() > 2 ? getI64ArrayAttr(order)
                                              : ArrayAttr());
}

Value TileBuilder::arrange(const Labelled &source, ArrayRef<int64_t> labels,
                           ArrayRef<int64_t> shape) {
  Labels kept;
  SmallVector<int64_t> keptShape;
  for (auto [label, extent] :
       llvm::zip_equal(source.labels, getShape(source.value))) {
    if (label == kNoLabel || !llvm::is_contained(labels, label))
      continue;
    kept.push_back(label);
    keptShape.push_back(extent);
  }
  if (source.labels.empty() || labels.empty())
    return reshape(source.value, shape);

  SmallVector<int64_t> order, narrowShape;
  for (int64_t label : labels) {
    const int64_t *found = llvm::find(kept, label);
    if (found != kept.end())
      order.push_back(found - kept.begin());
    narrowShape.push_back(found != kept.end() ? keptShape[order.back()] : 1);
  }
  Value tile = source.value;
  if (!llvm::is_sorted(order))
    tile = transpose(reshape(tile, keptShape), order);
  tile = reshape(tile, narrowShape);
  return createOrFold<BroadcastOp>(getTypeLike(tile, shape), tile);
}

Value TileBuilder::reduce(Value tile, int64_t dim, Combiner combine) {
  SmallVector<int64_t> shape(getShape(tile));
  shape.erase(shape.begin() + dim);
  Type element = getElementTypeOrSelf(tile);
  Type type = shape.empty() ? element : Type(getTypeLike(tile, shape));
  auto reduction = ReduceOp::create(*this, TypeRange(type), ValueRange(tile),
                                    getI64IntegerAttr(dim), Value());
  InsertionGuard guard(*this);
  Block *body = createBlock(&reduction.getCombiner(), {}, {element, element},
                            {getLoc(), getLoc()});
  YieldOp::create(*this, combine(body->getArgument(0), body->getArgument(1)));
  return reduction.getResult(0);
}

Value TileBuilder::reduce(Labelled source, const Labelled &start,
                          Combiner combine) {
  for (int64_t dim : llvm::reverse(llvm::seq<int64_t>(source.labels.size()))) {
    if (llvm::is_contained(start.labels, source.labels[dim]))
      continue;
    source.value = reduce(source.value, dim, combine);
    source.labels.erase(source.labels.begin() + dim);
  }
  Value total = arrange(source, start.labels, getShape(start.value));
  return combine(start.value, total);
}
