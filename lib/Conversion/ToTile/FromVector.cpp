//===- FromVector.cpp - Vector ops as tile ops ----------------------------===//

#include "Sources.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::upstream;

void tile::upstream::registerVectorDialect(DialectRegistry &registry) {
  registry.insert<vector::VectorDialect>();
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

namespace {
/// What a transfer touches. Its labels are the dimensions of the array.
struct TransferWindow {
  /// `first` is the first dimension that the window must span.
  TransferWindow(VectorTransferOpInterface transfer, int64_t first);

  Labels vectorLabels, labels;
  SmallVector<int64_t> shape;
};
} // namespace

TransferWindow::TransferWindow(VectorTransferOpInterface transfer,
                               int64_t first)
    : vectorLabels(*getLabels(transfer.getPermutationMap())) {
  for (int64_t label : vectorLabels)
    if (label != kNoLabel)
      first = std::min(first, label);
  labels =
      llvm::to_vector(llvm::seq(first, transfer.getShapedType().getRank()));
  shape.assign(labels.size(), 1);
  for (auto [label, extent] :
       llvm::zip(vectorLabels, transfer.getVectorType().getShape()))
    if (label != kNoLabel)
      shape[label - first] = extent;
}

/// Zero is the fill that every kind of copy has for free.
static Value getFill(vector::TransferReadOp read, Value mask) {
  Value padding = read.getPadding();
  Attribute constant;
  bool isPoison = matchPattern(padding, m_Constant(&constant)) &&
                  !isa<IntegerAttr, FloatAttr>(constant);
  if (isPoison || matchPattern(padding, m_Zero()) ||
      matchPattern(padding, m_PosZeroFloat()) ||
      (!mask && !read.hasOutOfBoundsDim()))
    return nullptr;
  return padding;
}

/// The start of a window that is known to lie within its tensor.
static std::optional<SmallVector<int64_t>>
getOffsets(VectorTransferOpInterface transfer, const TransferWindow &window) {
  auto offsets = getConstantIntValues(getAsOpFoldResult(transfer.getIndices()));
  if (!offsets || !transfer.getShapedType().hasStaticShape())
    return std::nullopt;
  for (auto [offset, extent, whole] :
       llvm::zip(*offsets, window.shape, transfer.getShapedType().getShape()))
    if (offset < 0 || offset > whole - extent)
      return std::nullopt;
  return offsets;
}

/// A transfer's mask has the array's order of dimensions, not the vector's.
static FailureOr<Value> read(TileBuilder &builder, vector::TransferReadOp op,
                             Value mask) {
  Value array = op.getBase();
  if (Value memref = getConstantArray(array))
    array = memref;
  bool isTile = isa<TensorType>(array.getType());
  int64_t rank = op.getShapedType().getRank();
  TransferWindow window(op, isTile ? 0 : std::max<int64_t>(rank - 1, 0));

  Value tile;
  if (isTile) {
    auto offsets = getOffsets(op, window);
    if (!offsets || mask || rank == 0)
      return builder.refuse()
             << "expected an unmasked window within the tensor, at constant "
                "indices; read it from a memref instead";
    tile = builder.slice(builder.getTile(array), *offsets, window.shape);
  } else if (rank == 0) {
    tile = memref::LoadOp::create(builder, array, ValueRange());
  } else {
    auto type = RankedTensorType::get(window.shape, op.getPadding().getType());
    if (mask)
      tile = MaskedLoadOp::create(
          builder, type, array, op.getIndices(),
          builder.reshape(builder.getTile(mask), window.shape),
          getFill(op, mask));
    else
      tile = LoadOp::create(builder, type, array, op.getIndices(),
                            getFill(op, mask));
  }
  return builder.arrange({tile, window.labels}, window.vectorLabels,
                         op.getVectorType().getShape());
}

/// Gives the new tensor, or null for a memref.
static FailureOr<Value> write(TileBuilder &builder, vector::TransferWriteOp op,
                              Value mask) {
  bool isTile = isa<TensorType>(op.getShapedType());
  TransferWindow window(op, isTile ? 0 : op.getShapedType().getRank());
  Value tile = builder.arrange(
      {builder.getTile(op.getValueToStore()), window.vectorLabels},
      window.labels, window.shape);
  if (mask)
    mask = builder.reshape(builder.getTile(mask), window.shape);

  if (isTile) {
    if (!getOffsets(op, window) || getShape(tile) != getShape(op.getBase()))
      return builder.refuse() << "expected it to cover the whole tensor; write "
                                 "a window to a memref instead";
    if (!mask)
      return tile;
    return Value(arith::SelectOp::create(builder, mask, tile,
                                         builder.getTile(op.getBase())));
  }
  if (mask)
    MaskedStoreOp::create(builder, tile, op.getBase(), op.getIndices(), mask);
  else
    StoreOp::create(builder, tile, op.getBase(), op.getIndices());
  return Value();
}

static LogicalResult checkHoldsScalars(TileBuilder &builder, ShapedType array) {
  if (!isa<VectorType>(array.getElementType()))
    return success();
  return builder.refuse() << "expected an array of scalars, got " << array
                          << "; give the array the vectors' dimensions";
}

static FailureOr<Value> transfer(TileBuilder &builder,
                                 VectorTransferOpInterface op, Value mask) {
  if (failed(checkHoldsScalars(builder, op.getShapedType())))
    return failure();
  if (auto reader = dyn_cast<vector::TransferReadOp>(*op))
    return read(builder, reader, mask);
  return write(builder, cast<vector::TransferWriteOp>(*op), mask);
}

static FailureOr<Value> convertMask(TileBuilder &builder, vector::MaskOp op) {
  auto masked =
      dyn_cast_if_present<VectorTransferOpInterface>(op.getMaskableOp());
  if (!masked || masked.getMask() || op.hasPassthru())
    return builder.refuse()
           << "expected a transfer within it, with no mask of its own; let "
              "the transfers pad with a neutral value instead";
  if (failed(checkIsTileSized(masked.getVectorType(), op)))
    return failure();
  return transfer(builder, masked, op.getMask());
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

static FailureOr<Value> contract(TileBuilder &builder,
                                 vector::ContractionOp op) {
  if (op.getKind() != vector::CombiningKind::ADD)
    return builder.refuse()
           << "expected the kind add, got " << stringifyEnum(op.getKind())
           << "; multiply, and then use vector.multi_reduction";
  SmallVector<Labelled> tiles;
  for (auto [operand, map] :
       llvm::zip(op->getOperands(), op.getIndexingMapsArray()))
    tiles.push_back({builder.getTile(operand), *getLabels(map)});
  if (Value sum = builder.contract(tiles[0], tiles[1], tiles[2]))
    return sum;
  return builder.refuse()
         << "expected elements of 8 bits or more, and each dimension in at "
            "least two of its operands; widen or reduce the operands first";
}

/// `start` may be null if no dimension is left.
static Value reduce(TileBuilder &builder, Value source, Value start,
                    const Labels &left, vector::CombiningKind kind) {
  auto combine = [&](Value a, Value b) -> Value {
    return a ? vector::makeArithReduction(builder, builder.getLoc(), kind, a, b)
             : b;
  };
  return builder.reduce(
      {builder.getTile(source), countLabels(getShape(source).size())},
      {start ? builder.getTile(start) : start, left}, combine);
}

/// True where each index is below its end.
static Value makeMask(TileBuilder &builder, VectorType type, ValueRange ends) {
  Labels labels = countLabels(type.getRank());
  Value mask;
  for (auto [dim, end, extent] : llvm::enumerate(ends, type.getShape())) {
    auto line = RankedTensorType::get(extent, builder.getIndexType());
    Value places = IotaOp::create(builder, line, builder.getI64IntegerAttr(0));
    Value inside = arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                                         places, builder.reshape(end, extent));
    inside = builder.arrange({inside, {labels[dim]}}, labels, type.getShape());
    mask = mask ? arith::AndIOp::create(builder, mask, inside) : inside;
  }
  return mask;
}

static Value broadcast(TileBuilder &builder, vector::BroadcastOp op) {
  Value source = builder.getTile(op.getSource());
  Labels labels = countLabels(op.getType().getRank());
  Labels last(ArrayRef(labels).take_back(getShape(source).size()));
  return builder.arrange({source, last}, labels, op.getType().getShape());
}

static FailureOr<Value> extract(TileBuilder &builder, vector::ExtractOp op) {
  SmallVector<int64_t> offsets(op.getStaticPosition());
  if (llvm::any_of(offsets, [](int64_t offset) { return offset < 0; }))
    return builder.refuse() << "expected a constant position; read that part "
                               "from the memref instead";
  SmallVector<int64_t> shape(getShape(op.getSource()));
  std::fill_n(shape.begin(), offsets.size(), 1);
  offsets.resize(shape.size());
  Value part = builder.slice(builder.getTile(op.getSource()), offsets, shape);
  return builder.reshape(part, getShape(op.getResult()));
}

/// Gives the tile for the result, or null if there is none.
static FailureOr<Value> convert(TileBuilder &builder, Operation *op) {
  auto getTile = [&](unsigned i) { return builder.getTile(op->getOperand(i)); };
  return llvm::TypeSwitch<Operation *, FailureOr<Value>>(op)
      .Case([&](VectorTransferOpInterface access) {
        return transfer(builder, access, access.getMask());
      })
      .Case([&](vector::LoadOp load) -> FailureOr<Value> {
        if (failed(checkHoldsScalars(builder, load.getMemRefType())))
          return failure();
        return Value(LoadOp::create(builder, getTileType(load.getType()),
                                    load.getBase(), load.getIndices(),
                                    Value()));
      })
      .Case([&](vector::StoreOp store) -> FailureOr<Value> {
        if (failed(checkHoldsScalars(builder, store.getMemRefType())))
          return failure();
        StoreOp::create(builder, getTile(0), store.getBase(),
                        store.getIndices());
        return Value();
      })
      .Case([&](vector::MaskOp mask) { return convertMask(builder, mask); })
      .Case([&](vector::ContractionOp sum) { return contract(builder, sum); })
      .Case([&](vector::BroadcastOp wide) { return broadcast(builder, wide); })
      .Case([&](vector::ExtractOp part) { return extract(builder, part); })
      .Case([&](vector::TransposeOp turn) {
        return builder.arrange(
            {getTile(0), countLabels(turn.getPermutation().size())},
            turn.getPermutation(), getShape(turn));
      })
      .Case([&](vector::ShapeCastOp cast) {
        return builder.reshape(getTile(0), getShape(cast));
      })
      .Case([&](vector::ExtractStridedSliceOp part) {
        SmallVector<int64_t> offsets;
        part.getOffsets(offsets);
        offsets.resize(getShape(part).size());
        return builder.slice(getTile(0), offsets, getShape(part));
      })
      .Case([&](vector::MultiDimReductionOp sum) {
        Labels left = countLabels(sum.getSourceVectorType().getRank());
        llvm::erase_if(left, [&](int64_t d) { return sum.isReducedDim(d); });
        return reduce(builder, sum.getSource(), sum.getAcc(), left,
                      sum.getKind());
      })
      .Case([&](vector::ReductionOp sum) {
        return reduce(builder, sum.getVector(), sum.getAcc(), {},
                      sum.getKind());
      })
      .Case([&](vector::FMAOp) -> Value {
        auto operands = llvm::map_to_vector(llvm::seq(3u), getTile);
        return math::FmaOp::create(builder, operands[0], operands[1],
                                   operands[2]);
      })
      .Case([&](vector::StepOp step) -> Value {
        return IotaOp::create(builder, getTileType(step.getType()),
                              builder.getI64IntegerAttr(0));
      })
      .Case([&](vector::CreateMaskOp mask) {
        return makeMask(builder, mask.getType(), mask.getOperands());
      })
      .Case([&](vector::ConstantMaskOp mask) {
        SmallVector<Value> ends;
        for (int64_t end : mask.getMaskDimSizes())
          ends.push_back(arith::ConstantIndexOp::create(builder, end));
        return makeMask(builder, mask.getType(), ends);
      })
      .Default([&](Operation *) {
        return builder.refuse()
               << "it has no counterpart; use transfers, contractions, "
                  "reductions, transposes, broadcasts and elementwise ops";
      });
}

LogicalResult tile::upstream::convertVectorOp(Operation *op) {
  TileBuilder builder(op);
  FailureOr<Value> tile = convert(builder, op);
  if (failed(tile))
    return failure();
  return builder.replace(*tile ? ValueRange(*tile) : ValueRange());
}
