//===- FromLinalg.cpp - Ops on upstream's tensors as tile ops -------------===//

#include "Sources.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Conversion/ToTile/Passes.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::upstream;

void tile::registerSourceDialects(DialectRegistry &registry) {
  registry.insert<bufferization::BufferizationDialect, linalg::LinalgDialect>();
  registerVectorDialect(registry);
}

//===----------------------------------------------------------------------===//
// Between tensors and memrefs
//===----------------------------------------------------------------------===//

Value tile::upstream::getConstantArray(Value tensor) {
  auto source = tensor.getDefiningOp<bufferization::ToTensorOp>();
  auto array =
      source ? dyn_cast<BlockArgument>(source->getOperand(0)) : nullptr;
  Operation *owner = array ? array.getOwner()->getParentOp() : nullptr;
  if (!isa_and_present<FunctionOpInterface>(owner) ||
      owner->hasAttr(kMayAliasAttrName))
    return nullptr;
  bool isOnlyRead = llvm::all_of(
      array.getUsers(), llvm::IsaPred<bufferization::ToTensorOp, memref::DimOp,
                                      memref::LoadOp, LoadOp, MaskedLoadOp>);
  return isOnlyRead ? array : nullptr;
}

static SmallVector<Value> getOrigin(TileBuilder &builder, Value array) {
  return SmallVector<Value>(getShape(array).size(),
                            arith::ConstantIndexOp::create(builder, 0));
}

static Value load(TileBuilder &builder, Value array, ValueRange indices,
                  ArrayRef<int64_t> shape) {
  if (shape.empty())
    return memref::LoadOp::create(builder, array, indices);
  auto type = RankedTensorType::get(shape, getElementTypeOrSelf(array));
  return LoadOp::create(builder, type, array, indices, Value());
}

static Value loadWhole(TileBuilder &builder, Value array) {
  return load(builder, array, getOrigin(builder, array), getShape(array));
}

static void storeWhole(TileBuilder &builder, Value tile, Value array) {
  if (getShape(tile).empty())
    memref::StoreOp::create(builder, tile, array, ValueRange());
  else
    StoreOp::create(builder, tile, array, getOrigin(builder, array));
}

static LogicalResult convertSlice(TileBuilder &builder,
                                  tensor::ExtractSliceOp op) {
  if (failed(checkIsTileSized(op.getType(), op)))
    return failure();
  Value tile;
  if (Value array = getConstantArray(op.getSource());
      array && op.hasUnitStride()) {
    auto indices = getValueOrCreateConstantIndexOp(builder, op.getLoc(),
                                                   op.getMixedOffsets());
    tile = load(builder, array, indices, op.getStaticSizes());
  } else {
    auto offsets = getConstantIntValues(op.getMixedOffsets());
    auto steps = getConstantIntValues(op.getMixedStrides());
    if (!offsets || !steps || !op.getSourceType().hasStaticShape())
      return builder.refuse()
             << "expected a constant window of a tile, or a dense window of "
                "an argument that is only read; use memref.subview instead";
    tile = builder.slice(builder.getTile(op.getSource()), *offsets,
                         op.getStaticSizes(), *steps);
  }
  return builder.replace(builder.reshape(tile, getShape(op)));
}

LogicalResult tile::upstream::convertTensorOp(Operation *op) {
  TileBuilder builder(op);
  auto check = [&](Value value) {
    return succeeded(checkIsTileSized(value.getType(), op));
  };
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](tensor::ExtractSliceOp slice) {
        return convertSlice(builder, slice);
      })
      .Case([&](tensor::EmptyOp empty) {
        return check(empty) ? builder.replace(builder.getZeros(empty.getType()))
                            : failure();
      })
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>([&](auto reshape) {
        if (!check(reshape.getSrc()) || !check(reshape))
          return failure();
        Value source = builder.getTile(reshape.getSrc());
        return builder.replace(builder.reshape(source, getShape(reshape)));
      })
      .Case([&](tensor::DimOp dim) {
        auto source =
            dim.getSource().getDefiningOp<bufferization::ToTensorOp>();
        return source ? builder.replace(
                            memref::DimOp::create(
                                builder, source->getOperand(0), dim.getIndex())
                                ->getResults())
                      : success();
      })
      .Case([&](bufferization::ToTensorOp) {
        return check(op->getResult(0))
                   ? builder.replace(loadWhole(builder, op->getOperand(0)))
                   : failure();
      })
      .Case([&](bufferization::MaterializeInDestinationOp) {
        Value source = op->getOperand(0), destination = op->getOperand(1);
        if (!check(source))
          return failure();
        if (isa<TensorType>(destination.getType()))
          return builder.replace(source);
        storeWhole(builder, source, destination);
        return builder.replace({});
      })
      .Default([](Operation *) { return success(); });
}

//===----------------------------------------------------------------------===//
// Structured ops
//===----------------------------------------------------------------------===//

namespace {
/// Evaluates the body of a structured op on tiles. Its loops are the labels,
/// and each value spans only the loops that it depends on.
class StructuredOp {
public:
  explicit StructuredOp(linalg::LinalgOp op) : op(op), builder(op) {}

  LogicalResult convert();

private:
  LogicalResult bindOperand(OpOperand &operand);
  LogicalResult evaluate(Operation *scalarOp);
  FailureOr<Value> reduce(BlockArgument start, Value next);

  /// A value from outside the body is a scalar.
  Labelled get(Value value) {
    return values.lookup_or(value, Labelled{value, {}});
  }
  Value arrange(const Labelled &tile, ArrayRef<int64_t> labels) {
    return builder.arrange(tile, labels,
                           llvm::map_to_vector(labels, [&](int64_t label) {
                             return label == kNoLabel ? 1 : extents[label];
                           }));
  }

  linalg::LinalgOp op;
  TileBuilder builder;
  SmallVector<int64_t> extents;
  DenseMap<Value, Labelled> values;
};
} // namespace

LogicalResult StructuredOp::bindOperand(OpOperand &operand) {
  Value value = operand.get();
  bool isArray = isa<MemRefType>(value.getType());
  if (isa<ShapedType>(value.getType()) &&
      !(isArray && getShape(value).empty()) &&
      failed(checkIsTileSized(value.getType(), op)))
    return failure();
  std::optional<Labels> labels = getLabels(op.getMatchingIndexingMap(&operand));
  auto fits = [](int64_t label, int64_t extent) {
    return label != kNoLabel || extent == 1;
  };
  if (!labels || !llvm::all_of_zip(*labels, getShape(value), fits))
    return builder.refuse()
           << "expected a loop of its own for each dimension of operand "
           << operand.getOperandNumber()
           << "; rewrite a convolution or a window as a matrix product";
  Labelled tile{isArray ? loadWhole(builder, value) : builder.getTile(value),
                *labels};
  Labels loops = *labels;
  llvm::erase(loops, kNoLabel);
  for (auto [label, extent] : llvm::zip(*labels, getShape(value)))
    if (label != kNoLabel)
      extents[label] = extent;
  // The body of a linalg.map has no argument for its output.
  if (operand.getOperandNumber() < op.getBlock()->getNumArguments())
    values[op.getMatchingBlockArgument(&operand)] = {arrange(tile, loops),
                                                     loops};
  return success();
}

LogicalResult StructuredOp::evaluate(Operation *scalarOp) {
  if (auto index = dyn_cast<linalg::IndexOp>(scalarOp)) {
    auto loop = int64_t(index.getDim());
    auto type = RankedTensorType::get(extents[loop], index.getType());
    values[index.getResult()] = {
        IotaOp::create(builder, type, builder.getI64IntegerAttr(0)), {loop}};
    return success();
  }
  if (isa<arith::ConstantOp>(scalarOp)) {
    values[scalarOp->getResult(0)] = {builder.clone(*scalarOp)->getResult(0),
                                      {}};
    return success();
  }
  if (!OpTrait::hasElementwiseMappableTraits(scalarOp))
    return builder.refuse() << "expected elementwise ops in its body, got '"
                            << scalarOp->getName() << "'; compute that outside";

  // The operand that spans most loops need not be transposed.
  Labels labels;
  for (Value operand : scalarOp->getOperands())
    if (Labels own = get(operand).labels; own.size() > labels.size())
      labels = own;
  for (Value operand : scalarOp->getOperands())
    for (int64_t label : get(operand).labels)
      if (!llvm::is_contained(labels, label))
        labels.push_back(label);
  auto operands =
      llvm::map_to_vector(scalarOp->getOperands(), [&](Value value) {
        return arrange(get(value), labels);
      });
  for (auto [result, tile] :
       llvm::zip(scalarOp->getResults(), builder.cloneOn(scalarOp, operands)))
    values[result] = {tile, labels};
  return success();
}

/// The last value of `start`, which becomes `next` in each trip.
FailureOr<Value> StructuredOp::reduce(BlockArgument start, Value next) {
  Operation *combiner = next.getDefiningOp();
  if (!isa_and_present<arith::AddFOp, arith::AddIOp, arith::MulFOp,
                       arith::MulIOp, arith::AndIOp, arith::OrIOp,
                       arith::XOrIOp, arith::MaximumFOp, arith::MinimumFOp,
                       arith::MaxNumFOp, arith::MinNumFOp, arith::MaxSIOp,
                       arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp>(
          combiner) ||
      !start.hasOneUse() || *start.user_begin() != combiner ||
      !next.hasOneUse())
    return builder.refuse()
           << "expected each output to be updated by one associative arith "
              "op; write any other reduction as a tile.reduce";
  Value term = combiner->getOperand(combiner->getOperand(0) == start);
  Operation *product = term.getDefiningOp();
  if (isa<arith::AddFOp, arith::AddIOp>(combiner) &&
      isa_and_present<arith::MulFOp, arith::MulIOp>(product))
    if (Value sum = builder.contract(get(product->getOperand(0)),
                                     get(product->getOperand(1)), get(start)))
      return sum;

  Labelled terms = get(term);
  for (int64_t loop : countLabels(extents.size()))
    if (!llvm::is_contained(terms.labels, loop))
      terms.labels.push_back(loop);
  terms.value = arrange(get(term), terms.labels);
  return builder.reduce(terms, get(start), [&](Value a, Value b) {
    return builder.cloneOn(combiner, {a, b}).front();
  });
}

LogicalResult StructuredOp::convert() {
  extents.assign(op.getNumLoops(), 1);
  for (OpOperand &operand : op->getOpOperands())
    if (failed(bindOperand(operand)))
      return failure();
  // What a reduction leaves unused is removed afterwards.
  for (Operation &scalarOp : op.getBlock()->without_terminator())
    if (failed(evaluate(&scalarOp)))
      return failure();

  SmallVector<Value> results;
  for (auto [output, next] :
       llvm::zip(op.getDpsInitsMutable(),
                 op.getBlock()->getTerminator()->getOperands())) {
    Labels labels = *getLabels(op.getMatchingIndexingMap(&output));
    Labelled result = get(next);
    if (labels.size() - llvm::count(labels, kNoLabel) < extents.size()) {
      BlockArgument start = op.getMatchingBlockArgument(&output);
      FailureOr<Value> total = reduce(start, next);
      if (failed(total))
        return failure();
      result = {*total, get(start).labels};
    }
    Value tile = arrange(result, labels);
    if (isa<MemRefType>(output.get().getType()))
      storeWhole(builder, tile, output.get());
    else
      results.push_back(tile);
  }
  return builder.replace(results);
}

LogicalResult tile::upstream::convertLinalgOp(Operation *op) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return StructuredOp(structured).convert();
  return TileBuilder(op).refuse()
         << "it is not a structured op; decompose it into linalg.generic first";
}
