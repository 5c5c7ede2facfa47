//===- CutCopies.cpp - Cuts the copies that feed a dot --------------------===//

#include "CutCopies.h"

#include "../Pipelining/StagedCopies.h"
#include "../Slicing.h"
#include "TokenBundles.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// A copy's bounds tests and addresses cost little beside this many vectors in
/// each thread.
constexpr int64_t kVectorsWorthACopy = 4;

/// The most pieces of one copy.
constexpr int64_t kMaxCopyPieces = 64;

/// For each allocation, the extent of the pieces along each dimension that some
/// dot cuts.
using PieceExtents = DenseMap<std::pair<Operation *, unsigned>, int64_t>;

static PieceExtents getPieceExtents(ArrayRef<BufferCut> cuts,
                                    const KernelAnalysis &analysis) {
  PieceExtents extents;
  for (const BufferCut &cut : cuts)
    for (const auto &[allocation, window] : analysis.getSources(cut.buffer))
      for (auto [dim, size] : llvm::enumerate(cut.piece))
        if (size < window.shape[dim] && window.steps[dim] == 1)
          extents.try_emplace({allocation, window.dims[dim]}, size);
  return extents;
}

/// The shape of the pieces that the destination of `op` is read in.
static Dims getPiece(AsyncCopyOp op, const PieceExtents &extents,
                     const KernelAnalysis &analysis) {
  Dims piece(op.getBuffer().getType().getShape());
  for (const auto &[allocation, window] : analysis.getSources(op.getBuffer()))
    for (auto [dim, size] : llvm::enumerate(piece)) {
      int64_t extent = extents.lookup({allocation, window.dims[dim]});
      if (extent && size % extent == 0 && window.steps[dim] == 1)
        size = extent;
    }
  return piece;
}

/// Whether `op` fills one of several stages, or will once its loop is
/// pipelined, so that its wait is far off.
static bool fillsRing(AsyncCopyOp op, const KernelAnalysis &analysis) {
  if (auto loop = dyn_cast<scf::ForOp>(op->getParentOp());
      loop && wantsStages(loop))
    return true;
  SmallVector<BufferSource, 1> sources = analysis.getSources(op.getBuffer());
  const Window &window = sources.front().window;
  return sources.size() > 1 || window.dims.size() < window.origin.size() ||
         !llvm::all_of(
             window.origin,
             [](const llvm::KnownBits &index) { return index.isConstant(); });
}

/// Why `op` is better off whole than in pieces of the shape `piece`, if it is.
static std::optional<std::string> refuseCut(AsyncCopyOp op, const Dims &piece,
                                            const KernelAnalysis &analysis,
                                            const Target &target) {
  if (isKept(op))
    return "it has tile.keep";
  if (op.getVia() == "tma")
    return "TMA is faster with fewer boxes";
  GlobalView view = analysis.getGlobalView(op);
  int64_t numElements = llvm::product_of(piece);
  if (view.shape.getNumElements() / numElements > kMaxCopyPieces)
    return formatv("it would have more than {0} pieces", kMaxCopyPieces);
  unsigned inner = view.contiguousDim.value_or(piece.size() - 1);
  bool cutsRows = piece[inner] < view.shape[inner];
  int64_t rowBits = piece[inner] * view.elementBits;
  if (cutsRows && rowBits % kMaxVectorBits)
    return formatv("rows of {0} bytes would split its 16-byte vectors",
                   rowBits / 8);

  if (op.getLayout() || !fillsRing(op, analysis))
    return std::nullopt;
  if (cutsRows && rowBits < 8 * kLineBytes)
    return formatv("it fills a ring, and rows of {0} bytes would split its "
                   "128-byte lines",
                   rowBits / 8);
  if (target.hasTma() && !op.getVia() && !op.getCache())
    return "it fills a ring, and may go by TMA";
  int64_t numThreads = getNumWarps(op) * getWarpSize(op);
  if (numElements * view.elementBits <
      kVectorsWorthACopy * kMaxVectorBits * numThreads)
    return formatv("it fills a ring, and a thread would have under {0} vectors "
                   "of each piece",
                   kVectorsWorthACopy);
  return std::nullopt;
}

/// Makes `op` the first of the pieces, and gives the tokens of the others.
static SmallVector<Value> cut(AsyncCopyOp op, const Dims &piece) {
  TypedValue<SharedType> buffer = op.getBuffer();
  OpBuilder builder(op);
  op.getBufferMutable().set(
      createSubview(builder, op.getLoc(), buffer, Dims(piece.size()), piece));
  builder.setInsertionPointAfter(op);
  SmallVector<Value> tokens;
  for (SmallVector<int64_t> offsets : llvm::drop_begin(
           StaticTileOffsetRange(buffer.getType().getShape(), piece))) {
    SmallVector<Value> indices = advanceIndices(builder, op, offsets);
    Value view = createSubview(builder, op.getLoc(), buffer, offsets, piece);
    auto copy = cast<AsyncCopyOp>(builder.clone(*op));
    copy.getIndicesMutable().assign(indices);
    copy.getBufferMutable().set(view);
    tokens.push_back(copy.getToken());
  }
  return tokens;
}

void tile::detail::cutCopies(Operation *kernel, ArrayRef<BufferCut> cuts,
                             const KernelAnalysis &analysis,
                             const Target &target) {
  PieceExtents extents = getPieceExtents(cuts, analysis);
  TokenBundles bundles(kernel);
  SmallVector<std::pair<AsyncCopyOp, Dims>> copies;
  kernel->walk([&](AsyncCopyOp op) {
    Dims piece = getPiece(op, extents, analysis);
    if (op.getBuffer().getType().getShape() == ArrayRef(piece))
      return;
    std::optional<std::string> reason = refuseCut(op, piece, analysis, target);
    if (!reason && !bundles.canFollow(op.getToken()))
      reason = "its token passes through an op other than scf.for, if or while";
    if (reason)
      emitRemark(op.getLoc(), "the copy feeds a split dot but stays whole: ")
          << *reason;
    else
      copies.emplace_back(op, piece);
  });

  for (auto &[op, piece] : copies) {
    SmallVector<Value> tokens = cut(op, piece);
    bundles.follow(op.getToken(), tokens);
    emitRemark(op.getLoc(), formatv("cut the copy into {0} pieces of {1}, as "
                                    "the dot that it feeds",
                                    tokens.size() + 1, TileShape(piece).str()));
  }
  bundles.rewrite();
}
