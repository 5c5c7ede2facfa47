//===- SelectWgmma.cpp - Dots that go by wgmma ----------------------------===//

#include "SelectWgmma.h"

#include "../KernelRules.h"
#include "../Overwrites.h"
#include "../TileConverter.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Plan/Candidates.h"
#include "tile/Plan/Dot.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// With fewer rows, mma.sync from registers beats a trip through a buffer.
constexpr int64_t kMinRowsToStageB = 128;

/// Why wgmma cannot serve `op`, whatever its layouts.
static Error checkTypesAndShape(DotOp op, const Target &target) {
  if (!target.hasWgmma())
    return makeError("expected sm_90a, got {0}; compile for that", target.name);
  Type a = op.getA().getType().getElementType();
  Type b = op.getB().getType().getElementType();
  Type sum = op.getType().getElementType();
  if (getWgmmaTypeName(a).empty() || getWgmmaTypeName(b).empty() ||
      sum.getIntOrFloatBitWidth() > 32 ||
      (a.isF32() && op.getPrecision() != "tf32"))
    return makeError("expected operands of f16, bf16, tf32, fp8 or i8 and an "
                     "accumulator of at most 32 bits, got {0} with {1}; {2}",
                     a, sum,
                     a.isF32() && sum.isF32() ? "add precision = \"tf32\""
                                              : "change the types");
  return checkWgmmaShape(getTileShape(op),
                         op.getA().getType().getShape().back(),
                         getElementBits(op.getA()), getNumWarps(op));
}

static Error checkAccumulator(DotOp op) {
  if (!op.getType().getEncoding())
    return Error::success();
  return planWgmma(getThreadLayout(op.getType()),
                   op.getA().getType().getShape().back(),
                   getElementBits(op.getA()))
      .takeError();
}

namespace {
/// An operand as transposes of a buffer that still holds it at the dot.
struct Origin {
  Value buffer;
  SmallVector<TransposeOp, 1> transposes;
};
} // namespace

static std::optional<Origin> findOrigin(DotOp op, Value operand,
                                        const KernelAnalysis &analysis) {
  Origin origin;
  while (isTile(operand.getType())) {
    Operation *producer = operand.getDefiningOp();
    if (!producer || isKept(producer) ||
        (getLayoutAttr(operand.getType()) && !op.getVia()))
      return std::nullopt;
    if (auto transpose = dyn_cast<TransposeOp>(producer))
      origin.transposes.push_back(transpose);
    else if (auto load = dyn_cast<LocalLoadOp>(producer);
             !load || !staysUnwritten(load, op, analysis))
      return std::nullopt;
    operand = producer->getOperand(0);
  }
  origin.buffer = operand;
  return origin;
}

/// The dimension along which copies make an allocation contiguous.
static std::optional<unsigned> findInnerDim(const BufferSource &source,
                                            const KernelAnalysis &analysis) {
  SmallVector<Operation *> users(source.allocation->getUsers());
  while (!users.empty()) {
    Operation *user = users.pop_back_val();
    if (isBufferView(user))
      llvm::append_range(users, user->getUsers());
    auto copy = dyn_cast<GlobalAccessOp>(user);
    if (!copy)
      continue;
    std::optional<unsigned> dim = analysis.getGlobalView(copy).contiguousDim;
    for (const BufferSource &filled : analysis.getSources(copy.getLocal()))
      if (dim)
        return filled.window.dims[*dim];
  }
  return std::nullopt;
}

/// Whether wgmma will likely be able to read operand `index` where it is.
static bool isReadable(DotOp op, unsigned index, Origin origin,
                       const KernelAnalysis &analysis) {
  auto sources = analysis.getSources(origin.buffer);
  return !sources.empty() && llvm::all_of(sources, [&](BufferSource source) {
    Window &window = source.window;
    for (TransposeOp transpose : llvm::reverse(origin.transposes)) {
      SmallVector<int64_t> order = transpose.getPermutation();
      window.shape = window.shape.permute(order);
      applyPermutationToVector(window.dims, order);
      applyPermutationToVector(window.steps, order);
    }
    SharedType type = source.allocation.getType();
    unsigned bits = getElementBits(origin.buffer);
    SmallVector<SharedLayout, 0> layouts =
        type.getLayout()
            ? SmallVector<SharedLayout, 0>{getSharedLayout(type)}
            : getWgmmaLayouts(
                  TileShape(type.getShape()), bits,
                  findInnerDim(source, analysis)
                      .value_or(window.dims[getKDim(getTileShape(op), index)]));
    return llvm::any_of(layouts, [&](const SharedLayout &layout) {
      return !errorToBool(
          describeWgmmaOperand({layout, bits, window}, index).takeError());
    });
  });
}

/// Erases the transposes and the load that gave `tile`, if they are unused.
static void eraseUnused(Value tile) {
  while (isTile(tile.getType()) && tile.use_empty()) {
    Operation *op = tile.getDefiningOp();
    tile = op->getOperand(0);
    op->erase();
  }
}

static void readInPlace(OpOperand &use, const Origin &origin) {
  OpBuilder builder(use.getOwner());
  Value view = origin.buffer, tile = use.get();
  for (TransposeOp transpose : llvm::reverse(origin.transposes))
    view = TransposeOp::create(
        builder, transpose.getLoc(),
        SharedType::get(transpose.getType().getShape(),
                        transpose.getType().getElementType()),
        view, transpose.getOrderAttr());
  use.set(view);
  eraseUnused(tile);
}

static void loadOperand(OpOperand &use, Attribute layout = {}) {
  auto buffer = cast<SharedType>(use.get().getType());
  OpBuilder builder(use.getOwner());
  use.set(LocalLoadOp::create(
      builder, use.getOwner()->getLoc(),
      RankedTensorType::get(buffer.getShape(), buffer.getElementType(), layout),
      use.get()));
}

/// Stores a tile to a new buffer, outside the loops that do not change it.
static void storeOperand(OpOperand &use, Attribute layout = {}) {
  Value tile = use.get();
  auto type = cast<RankedTensorType>(tile.getType());
  ImplicitLocOpBuilder builder(
      use.getOwner()->getLoc(),
      tile.getParentBlock()->findAncestorOpInBlock(*use.getOwner()));
  Value buffer = AllocOp::create(
      builder, SharedType::get(type.getShape(), type.getElementType(), layout));
  LocalStoreOp::create(builder, tile, buffer);
  use.set(buffer);
}

void tile::detail::freeAccumulator(DotOp op) {
  OpBuilder builder(op);
  RankedTensorType free = op.getType().dropEncoding();
  // The pieces of a split dot pass their sum on as it is.
  auto previous = op.getC().getDefiningOp<ConvertLayoutOp>();
  if (previous && !isKept(previous) &&
      previous->getOperand(0).getType() == free) {
    op.getCMutable().set(previous->getOperand(0));
    if (previous->use_empty())
      previous.erase();
  } else {
    op.getCMutable().set(
        ConvertLayoutOp::create(builder, op.getLoc(), free, op.getC()));
  }
  produceIn(op->getResult(0), /*layout=*/{});
}

/// The instruction sums in 32 bits, whatever the accumulator's type.
static void widenAccumulator(DotOp op) {
  RankedTensorType narrow = op.getType();
  if (narrow.getElementTypeBitWidth() == 32)
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  bool isInteger = narrow.getElementType().isInteger();
  RankedTensorType wide = narrow.clone(isInteger ? Type(builder.getI32Type())
                                                 : Type(builder.getF32Type()));
  op.getCMutable().set(
      isInteger ? arith::ExtSIOp::create(builder, wide, op.getC()).getResult()
                : arith::ExtFOp::create(builder, wide, op.getC()).getResult());
  op.getResult().setType(wide);
  builder.setInsertionPointAfter(op);
  Operation *back =
      isInteger ? arith::TruncIOp::create(builder, narrow, op).getOperation()
                : arith::TruncFOp::create(builder, narrow, op);
  op.getResult().replaceAllUsesExcept(back->getResult(0), back);
}

/// Whether a dot that does not ask for wgmma gains from it.
static bool isWorthIt(DotOp op, bool readsBInPlace,
                      const SharedBudget &budget) {
  Value b = op.getB();
  // wgmma keeps only about 14 bits of a sum of fp8 products.
  if (cast<ShapedType>(b.getType()).getElementType().isFloat(8) ||
      errorToBool(checkAccumulator(op)))
    return false;
  if (isTile(op.getA().getType()) && getLayoutAttr(op.getA().getType()) &&
      !op.getType().getEncoding())
    return false;
  if (readsBInPlace)
    return true;
  int64_t bytes = countTileBits(b) / 8;
  return isTile(b.getType()) && !getLayoutAttr(b.getType()) &&
         getElementBits(b) == 16 &&
         op.getType().getShape().end()[-2] >= kMinRowsToStageB &&
         2 * bytes <= budget.getFreeBytes(op);
}

FailureOr<bool> tile::detail::selectWgmma(DotOp op,
                                          const KernelAnalysis &analysis,
                                          const SharedBudget &budget,
                                          const Target &target) {
  bool isForced = usesWgmma(op);
  if (op.getVia() && !isForced)
    return false;
  auto refuse = [&](Error error) -> FailureOr<bool> {
    std::string reason = toString(std::move(error));
    if (!isForced)
      return false;
    return emitError(op.getLoc(), "cannot use wgmma: ")
           << reason << ", or leave via out";
  };
  if (Error error = checkTypesAndShape(op, target))
    return refuse(std::move(error));
  if (Error error = checkAccumulator(op)) {
    if (!isForced || isKept(op))
      return refuse(std::move(error));
    consumeError(std::move(error));
    freeAccumulator(op);
  }

  std::optional<Origin> origins[2];
  for (unsigned index : {0, 1}) {
    origins[index] = findOrigin(op, op->getOperand(index), analysis);
    // A forced B gets its remark when the layouts are known.
    if (origins[index] && !(isForced && index == 1) &&
        !isReadable(op, index, *origins[index], analysis))
      origins[index].reset();
  }
  if (!isForced && !isWorthIt(op, origins[1].has_value(), budget))
    return false;

  op.setVia("wgmma");
  widenAccumulator(op);
  if (origins[1])
    readInPlace(op.getBMutable(), *origins[1]);
  else if (isTile(op.getB().getType()))
    storeOperand(op.getBMutable());
  if (origins[0])
    readInPlace(op.getAMutable(), *origins[0]);
  else if (!isTile(op.getA().getType()))
    loadOperand(op.getAMutable());
  return true;
}

void tile::detail::repairWgmmaOperands(DotOp op,
                                       const KernelAnalysis &analysis) {
  MLIRContext *context = op.getContext();
  TileShape shape = getTileShape(op.getB());
  unsigned bits = getElementBits(op.getB()), k = getKDim(getTileShape(op), 1);
  for (unsigned index : {0, 1}) {
    OpOperand &use = op->getOpOperand(index);
    if (isTile(use.get().getType()))
      continue;
    Error error = describeWgmmaOperand(use, analysis).takeError();
    if (!error)
      continue;
    emitRemark(op.getLoc())
        << "operand " << (index ? "B" : "A")
        << " takes a slower path through registers, because "
        << toString(std::move(error))
        << "; give it a buffer without a layout that is contiguous along K";
    loadOperand(
        use, getLayoutAttr(context, index ? getVectorLayout(shape, k, 32 / bits,
                                                            getNumWarps(op))
                                          : getWgmmaLayoutOfA(op)));
  }
  if (isTile(op.getB().getType()))
    storeOperand(
        op.getBMutable(),
        getLayoutAttr(context, getWgmmaLayouts(shape, bits, k).front(), bits));
}
