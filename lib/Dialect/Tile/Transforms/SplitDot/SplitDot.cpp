//===- SplitDot.cpp - Cuts dots and their operands ------------------------===//

#include "../KernelPass.h"
#include "../Overwrites.h"
#include "../Queries.h"
#include "../Slicing.h"
#include "CutCopies.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Verify.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"
#include "tile/Support/Limits.h"

namespace tile {
#define GEN_PASS_DEF_SPLITDOTPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// The longest chain of ops that is cut, which keeps the pass linear.
constexpr unsigned kMaxChainLength = 32;

namespace {
/// A window of an operand.
struct Piece {
  Dims offsets;
  Dims shape;
};

/// Makes the pieces of dots' operands. It erases nothing, which keeps the
/// analysis valid.
class OperandCutter {
public:
  explicit OperandCutter(const KernelAnalysis &analysis) : analysis(analysis) {}

  /// `piece` of `whole`, made before `anchor` or at the ops that give `whole`.
  Value cut(Value whole, const Piece &piece, Operation *anchor,
            unsigned depth = 0);

  ArrayRef<BufferCut> getBufferCuts() const { return bufferCuts; }

  /// The ops that were cut, and that may have lost their users.
  llvm::SmallPtrSet<Operation *, 16> takeCutOps() { return std::move(cutOps); }

private:
  Value cutProducer(Operation *op, const Piece &piece, Operation *anchor,
                    unsigned depth);
  Value cutLoad(LoadOp op, const Piece &piece);
  bool canSink(LocalLoadOp op, Operation *anchor);
  RankedTensorType getPieceType(Value whole, ArrayRef<int64_t> shape);

  const KernelAnalysis &analysis;
  DenseMap<std::tuple<Value, Operation *, Attribute>, Value> pieces;
  DenseMap<std::pair<Type, Type>, Attribute> pieceLayouts;
  DenseMap<std::pair<Operation *, Operation *>, bool> sinkable;
  SmallVector<BufferCut> bufferCuts;
  llvm::SmallPtrSet<Operation *, 16> cutOps;
};
} // namespace

RankedTensorType OperandCutter::getPieceType(Value whole,
                                             ArrayRef<int64_t> shape) {
  auto type = cast<RankedTensorType>(whole.getType());
  RankedTensorType piece = type.clone(shape);
  auto [entry, isNew] =
      pieceLayouts.try_emplace({type, piece}, type.getEncoding());
  Attribute &layout = entry->second;
  if (isNew) {
    if (auto plan = planPieces(layout, type.getShape(), shape)) {
      layout = getLayoutAttr(type.getContext(), plan->slices.front());
      if (plan->repair != SliceRepair::None)
        explain(whole.getLoc(),
                formatv("a {0} piece of this tile {1}; in the pieces, {2}",
                        TileShape(shape).str(), plan->cause, plan->change),
                *plan);
    }
  }
  return piece.cloneWithEncoding(layout);
}

bool OperandCutter::canSink(LocalLoadOp op, Operation *anchor) {
  auto [entry, isNew] = sinkable.try_emplace({op, anchor});
  if (isNew)
    entry->second = staysUnwritten(op, anchor, analysis);
  return entry->second;
}

/// A copy of `op` before `anchor`, with other operands and another type.
static Value cloneAs(Operation *op, Operation *anchor, ValueRange operands,
                     Type type) {
  Operation *copy = OpBuilder(anchor).clone(*op);
  copy->setOperands(operands);
  copy->getResult(0).setType(type);
  return copy->getResult(0);
}

/// Null if the pieces would read lines in parts, or an element more often.
Value OperandCutter::cutLoad(LoadOp op, const Piece &piece) {
  GlobalView view = analysis.getGlobalView(op);
  unsigned inner = view.contiguousDim.value_or(piece.shape.size() - 1);
  if (piece.shape[inner] < view.shape[inner] &&
      piece.shape[inner] * view.elementBits % (8 * kLineBytes))
    return {};
  RankedTensorType type = getPieceType(op, piece.shape);
  if (type.getEncoding() && countReplicaBits(getThreadLayout(type)) >
                                countReplicaBits(getThreadLayout(op.getType())))
    return {};
  OpBuilder builder(op);
  return LoadOp::create(builder, op.getLoc(), type, op.getMemref(),
                        advanceIndices(builder, op, piece.offsets),
                        op.getFill());
}

/// Whether `op` works element by element on tiles that can be sliced.
static bool isCutLikeItsResult(Operation *op) {
  if (auto convert = dyn_cast<ConvertLayoutOp>(op))
    return !convert.getScratch();
  auto result = cast<ShapedType>(op->getResultTypes().front());
  return isElementwise(op) &&
         llvm::all_of(op->getOperandTypes(), [&](Type type) {
           auto tile = dyn_cast<RankedTensorType>(type);
           return !isTile(type) ||
                  (tile && tile.getShape() == result.getShape() &&
                   !llvm::errorToBool(verifyTile(tile, op)));
         });
}

/// The same elements as a window of the `source` of a reshape to `result`, if
/// they are one.
static std::optional<Piece> findReshapedPiece(const Piece &piece,
                                              ArrayRef<int64_t> result,
                                              ArrayRef<int64_t> source) {
  // In row-major order a window is a nest of runs. Each has `size` indices from
  // `offset` on, out of `extent`; a whole run merges with the one around it.
  struct Run {
    int64_t offset, size, extent;
  };
  SmallVector<Run> runs;
  for (auto [offset, size, extent] :
       llvm::zip_equal(piece.offsets, piece.shape, result)) {
    if (runs.empty() || (size < extent && runs.back().size > 1)) {
      runs.push_back({offset, size, extent});
      continue;
    }
    Run &outer = runs.back();
    outer = {outer.offset * extent + offset, outer.size * size,
             outer.extent * extent};
  }

  Piece found = {Dims(source.size(), 0), Dims(source.size(), 1)};
  for (size_t dim = source.size(); dim-- > 0;) {
    int64_t extent = source[dim];
    if (extent == 1)
      continue;
    Run &run = runs.back();
    int64_t offset = run.offset % extent, size = std::min(run.size, extent);
    if (run.extent % extent || run.size % size || offset + size > extent)
      return std::nullopt;
    found.offsets[dim] = offset;
    found.shape[dim] = size;
    run = {run.offset / extent, run.size / size, run.extent / extent};
    if (run.extent == 1)
      runs.pop_back();
  }
  return found;
}

/// The window of each tile that `op` takes from which the same op makes
/// `piece`, if there is one.
static std::optional<Piece> findSourcePiece(Operation *op, Piece piece) {
  if (auto transpose = dyn_cast<TransposeOp>(op)) {
    SmallVector<int64_t> back =
        invertPermutationVector(transpose.getPermutation());
    return Piece{Dims(applyPermutation(ArrayRef(piece.offsets), back)),
                 Dims(applyPermutation(ArrayRef(piece.shape), back))};
  }
  if (!isa<BitcastOp, BroadcastOp, ConcatOp, ReshapeOp>(op))
    return isCutLikeItsResult(op) ? std::optional(piece) : std::nullopt;

  auto source = cast<ShapedType>(op->getOperand(0).getType()).getShape();
  auto result = cast<ShapedType>(op->getResult(0).getType()).getShape();
  if (auto reshape = dyn_cast<ReshapeOp>(op))
    return reshape.getScratch() ? std::nullopt
                                : findReshapedPiece(piece, result, source);
  if (isa<ConcatOp>(op) && !llvm::all_equal(op->getOperandTypes()))
    return std::nullopt;
  for (auto [offset, size, from, to] :
       llvm::zip_equal(piece.offsets, piece.shape, source, result)) {
    if (from == to)
      continue;
    if (isa<BroadcastOp>(op)) {
      std::tie(offset, size) = std::pair(0, 1);
      continue;
    }
    if (isa<ConcatOp>(op) ? size != to : offset * from % to || size * from % to)
      return std::nullopt;
    offset = offset * from / to;
    size = size * from / to;
  }
  return piece;
}

/// `piece` of the result of `op` from a smaller op, or null.
Value OperandCutter::cutProducer(Operation *op, const Piece &piece,
                                 Operation *anchor, unsigned depth) {
  Value whole = op->getResult(0);
  // Cutting an op does not take it into a loop or a branch.
  if (op->getBlock() != anchor->getBlock())
    anchor = op;
  auto remake = [&](ValueRange operands) {
    return cloneAs(op, anchor, operands, getPieceType(whole, piece.shape));
  };

  SplatElementsAttr splat;
  if (isa<arith::ConstantOp>(op) && matchPattern(op, m_Constant(&splat))) {
    OpBuilder builder(anchor);
    return arith::ConstantOp::create(
        builder, op->getLoc(),
        splat.resizeSplat(getPieceType(whole, piece.shape)));
  }
  if (isa<tensor::SplatOp>(op))
    return remake(op->getOperands());
  if (auto load = dyn_cast<LocalLoadOp>(op)) {
    anchor = canSink(load, anchor) ? anchor : op;
    return remake(cut(load.getBuffer(), piece, anchor));
  }

  // Other ops would do their work twice if something else needs it too.
  if (!whole.hasOneUse() || depth == kMaxChainLength)
    return {};
  if (auto load = dyn_cast<LoadOp>(op))
    return cutLoad(load, piece);
  std::optional<Piece> source = findSourcePiece(op, piece);
  if (!source)
    return {};
  return remake(llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return isTile(operand.getType()) ? cut(operand, *source, anchor, depth + 1)
                                     : operand;
  }));
}

Value OperandCutter::cut(Value whole, const Piece &piece, Operation *anchor,
                         unsigned depth) {
  if (cast<ShapedType>(whole.getType()).getShape() == ArrayRef(piece.shape))
    return whole;
  OpBuilder builder(anchor);
  Dims window = piece.offsets;
  window.append(piece.shape);
  std::tuple key(whole, anchor, builder.getDenseI64ArrayAttr(window));
  if (Value known = pieces.lookup(key))
    return known;

  if (isa<SharedType>(whole.getType())) {
    bufferCuts.push_back({whole, piece.shape});
    return pieces[key] = createSubview(builder, anchor->getLoc(), whole,
                                       piece.offsets, piece.shape);
  }
  Operation *op = whole.getDefiningOp();
  if (op && op->getNumResults() == 1 && !isKept(op))
    if (Value made = cutProducer(op, piece, anchor, depth)) {
      cutOps.insert(op);
      return pieces[key] = made;
    }
  return pieces[key] = ExtractSliceOp::create(
             builder, anchor->getLoc(), getPieceType(whole, piece.shape), whole,
             piece.offsets, /*step=*/nullptr);
}

/// The matrix of pieces, by rows, as one tile of `type`.
static Value join(OpBuilder &builder, Location loc, ArrayRef<Value> pieces,
                  unsigned numColumns, RankedTensorType type) {
  auto concat = [&](ValueRange parts, Type whole, int64_t dim) -> Value {
    if (parts.size() == 1)
      return parts.front();
    return ConcatOp::create(builder, loc, whole, parts, dim);
  };
  int64_t rank = type.getRank();
  RankedTensorType rowType = type;
  if (pieces.size() > numColumns) {
    auto piece = cast<RankedTensorType>(pieces.front().getType());
    Dims shape(piece.getShape());
    shape.back() = type.getShape().back();
    rowType = piece.clone(shape);
  }
  SmallVector<Value> rows;
  for (; !pieces.empty(); pieces = pieces.drop_front(numColumns))
    rows.push_back(concat(pieces.take_front(numColumns), rowType, rank - 1));
  return concat(rows, type, rank - 2);
}

/// Piece (`row`, `column`) of a grid over the last two dimensions of `whole`.
static Piece getPiece(Value whole, int64_t row, int64_t numRows, int64_t column,
                      int64_t numColumns) {
  Dims shape(cast<ShapedType>(whole.getType()).getShape());
  Dims offsets(shape.size());
  unsigned last = shape.size() - 1;
  offsets[last - 1] = row * (shape[last - 1] /= numRows);
  offsets[last] = column * (shape[last] /= numColumns);
  return {offsets, shape};
}

static SmallVector<int64_t> getSplit(DotOp op) {
  return llvm::map_to_vector(op.getSplitAttr().getAsRange<IntegerAttr>(),
                             [](IntegerAttr count) { return count.getInt(); });
}

/// Gives the users of `op` the result of its pieces. K is the outermost, so
/// that only one step's pieces of the operands are live.
static void split(DotOp op, OperandCutter &cutter) {
  SmallVector<int64_t> counts = getSplit(op);
  auto [numM, numN, numK] = std::tuple(counts[0], counts[1], counts[2]);
  OpBuilder builder(op);
  SmallVector<Value> sums(numM * numN);
  for (int64_t k = 0; k < numK; ++k)
    for (auto [index, sum] : llvm::enumerate(sums)) {
      int64_t m = index / numN, n = index % numN;
      if (!sum)
        sum = cutter.cut(op.getC(), getPiece(op.getC(), m, numM, n, numN), op);
      Value a =
          cutter.cut(op.getA(), getPiece(op.getA(), m, numM, k, numK), op);
      Value b =
          cutter.cut(op.getB(), getPiece(op.getB(), k, numK, n, numN), op);
      sum = cloneAs(op, op, {a, b, sum}, sum.getType());
      sum.getDefiningOp<DotOp>().removeSplitAttr();
    }
  op.replaceAllUsesWith(join(builder, op.getLoc(), sums, numN, op.getType()));
  emitRemark(op.getLoc(),
             formatv("cut the dot into {0} x {1} x {2} pieces along M, N and K",
                     numM, numN, numK));
}

static LogicalResult splitDots(FunctionOpInterface kernel,
                               const Target &target) {
  SmallVector<DotOp> dots;
  WalkResult checked = kernel.walk([&](DotOp op) -> WalkResult {
    if (!op.getSplit())
      return success();
    SmallVector<int64_t> counts = getSplit(op);
    int64_t numPieces =
        std::min(counts[0] * counts[1], kMaxPieces + 1) * counts[2];
    if (numPieces > kMaxPieces)
      return emitError(op.getLoc(), "expected a split into at most ")
             << kMaxPieces << " pieces, got " << op.getSplitAttr()
             << "; loop over the pieces instead";
    if (numPieces > 1 && isKept(op))
      return emitError(op.getLoc(), "cannot split a dot that has tile.keep; "
                                    "drop one of the two");
    if (numPieces > 1)
      dots.push_back(op);
    else
      op.removeSplitAttr();
    return success();
  });
  if (checked.wasInterrupted() || dots.empty())
    return failure(checked.wasInterrupted());

  KernelAnalysis analysis(kernel);
  OperandCutter cutter(analysis);
  for (DotOp dot : dots)
    split(dot, cutter);
  cutCopies(kernel, cutter.getBufferCuts(), analysis, target);

  auto replaced = cutter.takeCutOps();
  replaced.insert_range(dots);
  kernel.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op->use_empty() && replaced.contains(op))
      op->erase();
  });
  return success();
}

namespace {
struct SplitDotPass : tile::impl::SplitDotPassBase<SplitDotPass> {
  void runOnOperation() override {
    if (failed(rewriteKernels(getOperation(), splitDots)))
      signalPassFailure();
  }
};
} // namespace
