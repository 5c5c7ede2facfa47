//===- TmaPlans.cpp - The plan of a copy by TMA ---------------------------===//

#include "tile/Dialect/Tile/Analysis/TmaPlans.h"

#include "tile/Dialect/Tile/Analysis/HostView.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Hardware/Target.h"

using namespace mlir;
using namespace tile;
using llvm::KnownBits;

static Type getElementType(GlobalAccessOp op) {
  return op.getMemref().getType().getElementType();
}

/// A power of two that `number` is known to be a multiple of.
static int64_t getFactor(const KnownBits &number) {
  return bit(std::min(number.countMinTrailingZeros(), kMaxCoordinateBits));
}

static bool isWholeChunks(const KnownBits &elements, unsigned elementBits) {
  return getFactor(elements) * elementBits >= 8 * int64_t(kTmaChunkBytes);
}

unsigned tile::getTmaInnerDim(GlobalAccessOp op,
                              const KernelAnalysis &analysis) {
  GlobalView view = analysis.getGlobalView(op);
  return op.getIndices().size() - view.shape.getRank() + *view.contiguousDim;
}

bool tile::startsAtChunk(GlobalAccessOp op, const KernelAnalysis &analysis) {
  return isWholeChunks(
      analysis.getKnownBits(op.getIndices()[getTmaInnerDim(op, analysis)]),
      getStorageBits(getElementType(op)));
}

TensorMap::Format tile::getTmaFormat(GlobalAccessOp op) {
  StringRef reduction = getAtomicReduction(op);
  Type element = getElementType(op);
  if (!reduction.empty() && element.isFloat())
    return element.isBF16() ? TensorMap::Format::BFloat
                            : TensorMap::Format::Float;
  return reduction == "min" || reduction == "max" ? TensorMap::Format::Signed
                                                  : TensorMap::Format::Unsigned;
}

/// Checks that `elements` are whole chunks. `name` says what they measure.
static Error checkChunks(const KnownBits &elements, unsigned elementBits,
                         const Twine &name, StringRef remedy) {
  if (isWholeChunks(elements, elementBits))
    return Error::success();
  if (!elements.isConstant())
    return makeError("{0} is not known to be a multiple of {1} bytes; {2}",
                     name.str(), kTmaChunkBytes, remedy);
  if (elementBits < 8)
    return makeError("{0} is {1} elements, not a multiple of the {2} in {3} "
                     "bytes; make it one",
                     name.str(), elements.getConstant().getSExtValue(),
                     8 * kTmaChunkBytes / elementBits, kTmaChunkBytes);
  return makeError("{0} is {1} bytes, not a multiple of {2}; make it one",
                   name.str(),
                   (elements.getConstant() * (elementBits / 8)).getSExtValue(),
                   kTmaChunkBytes);
}

static Error checkArray(const KnownMemref &memref, unsigned inner,
                        unsigned elementBits) {
  constexpr StringRef kPromise = "promise it with tile.align = 16";
  for (auto [dim, size, stride] :
       llvm::enumerate(memref.sizes, memref.strides)) {
    int64_t perByte = dim == inner ? std::max(1u, 8 / elementBits) : 1;
    if (size.getSignedMinValue().sge((int64_t(INT32_MAX) + 1) * perByte))
      return makeError("dimension {0} is too long for its 32-bit indices; take "
                       "a shorter memref.subview, or add a dimension",
                       dim);
    if (dim == inner)
      continue;
    if (stride.isNegative() || stride.isZero())
      return makeError("the stride of dimension {0} is not positive; copy the "
                       "array to a positive one",
                       dim);
    if (Error error =
            checkChunks(stride, elementBits,
                        "the stride of dimension " + Twine(dim), kPromise))
      return error;
  }
  if (memref.rootAlignment < kTmaChunkBytes)
    return makeError("the array's base is not known to be a multiple of {0} "
                     "bytes; {1}",
                     kTmaChunkBytes, kPromise);
  return checkChunks(memref.offset, elementBits, "the view's offset",
                     "promise it with tile.multiple_of");
}

/// What is unknown of the indices is tested at run time.
static Error checkIndices(GlobalAccessOp op, unsigned inner,
                          unsigned elementBits,
                          const KernelAnalysis &analysis) {
  KnownBits start = analysis.getKnownBits(op.getIndices()[inner]);
  if (start.One.getZExtValue() % (8 * kTmaChunkBytes / elementBits) != 0)
    return checkChunks(start, elementBits,
                       "the offset along dimension " + Twine(inner),
                       "it never is one, so move the window");
  if (isa<LoadOp, AsyncCopyOp, TmaLoadOp>(op))
    return Error::success();
  for (auto [dim, index] : llvm::enumerate(op.getIndices()))
    if (analysis.getKnownBits(index).isNegative())
      return makeError(
          "the offset along dimension {0} is negative, and a store "
          "cannot start before the array; store a view of the "
          "buffer from offset 0",
          dim);
  return Error::success();
}

static Error checkReduction(GlobalAccessOp op) {
  StringRef reduction = getAtomicReduction(op);
  Type element = getElementType(op);
  if (reduction.empty() || !element.isFloat() || element.isF16() ||
      element.isBF16() || (element.isF32() && reduction == "add"))
    return Error::success();
  return makeError("of floats it reduces f16 and bf16, and adds f32, but this "
                   "is the {0} of {1}; convert the array",
                   reduction, element);
}

Error tile::checkTmaSource(GlobalAccessOp op, const KernelAnalysis &analysis) {
  GlobalView view = analysis.getGlobalView(op);
  KnownMemref memref = analysis.getKnownMemref(op.getMemref());
  if (memref.sizes.size() > kMaxTmaRank)
    return makeError("the memref has rank {0}, and TMA takes at most {1}; take "
                     "a memref.subview of lower rank",
                     memref.sizes.size(), kMaxTmaRank);
  if (!view.contiguousDim)
    return makeError(
        "no dimension of the tile is known to have stride 1; write "
        "that stride in the memref's type");
  if (!getHostView(op.getMemref()))
    return makeError("the view's base, sizes and strides do not follow from "
                     "the kernel's arguments alone; index the argument instead "
                     "of taking a view for each block");
  unsigned inner = getTmaInnerDim(op, analysis);
  if (Error error = checkArray(memref, inner, view.elementBits))
    return error;
  if (Error error = checkIndices(op, inner, view.elementBits, analysis))
    return error;
  return checkReduction(op);
}

BitMatrix tile::getWarpgroupBits(const ThreadLayout &threads) {
  unsigned numInner = llvm::Log2_32(kWarpsPerWarpgroup);
  if (threads.warps.size() <= numInner)
    return {};
  BitMatrix groups = threads.warps.slice(numInner);
  Bits taken = threads.registers.getSupport() | threads.lanes.getSupport() |
               threads.warps.slice(0, numInner).getSupport();
  for (Bits column : groups) {
    if (!llvm::isPowerOf2_64(column) || (column & taken))
      return {};
    taken |= column;
  }
  return groups;
}

static Expected<TmaRequest> getRequest(GlobalAccessOp op,
                                       const KernelAnalysis &analysis) {
  if (Error error = checkTmaSource(op, analysis))
    return error;
  unsigned inner = getTmaInnerDim(op, analysis);
  return TmaRequest{
      *analysis.getGlobalView(op).contiguousDim,
      getFactor(analysis.getKnownBits(op.getIndices()[inner])),
      getFactor(analysis.getKnownMemref(op.getMemref()).sizes[inner]),
      /*mayFold=*/op.getIndices().size() < kMaxTmaRank,
      /*mayBeBulk=*/getAtomicReduction(op).empty()};
}

/// The plan in which each warpgroup stores what it holds in `owners`, unless
/// that takes more instructions of each or is right at fewer edges.
static TmaPlan shareAmongOwners(TmaPlan alone, const SharedView &view,
                                TmaRequest request, Attribute owners) {
  request.shares = getWarpgroupBits(
      cantFail(getThreadLayout(owners, view.window.shape.getExtents())));
  constexpr int64_t kFewBoxes = 4;
  std::optional<TmaPlan> plan = expectedToOptional(planTma(view, request));
  if (!plan || plan->missesEdges != alone.missesEdges ||
      plan->getNumBoxes() >> request.shares.size() >
          std::max(kFewBoxes, alone.getNumBoxes()))
    return alone;
  return std::move(*plan);
}

Expected<TmaPlan> tile::planTma(GlobalAccessOp op, const SharedView &view,
                                const KernelAnalysis &analysis) {
  Expected<TmaRequest> request = getRequest(op, analysis);
  if (!request)
    return request.takeError();
  if (auto load = dyn_cast<TmaLoadOp>(*op); load && load.getMulticast())
    return planSharedOut(view, *request, getBlocksPerCluster(op));
  Expected<TmaPlan> plan = planTma(view, *request);
  if (auto store = dyn_cast<TmaStoreOp>(*op);
      plan && store && store.getOwners())
    return shareAmongOwners(std::move(*plan), view, *request,
                            store.getOwnersAttr());
  return plan;
}

Expected<TmaPlan> tile::planTma(GlobalAccessOp op,
                                const KernelAnalysis &analysis) {
  Expected<SharedView> view = analysis.getSharedView(op.getLocal());
  if (!view)
    return view.takeError();
  return planTma(op, *view, analysis);
}

bool tile::canMulticast(GlobalAccessOp load, const KernelAnalysis &analysis) {
  auto request = expectedToOptional(getRequest(load, analysis));
  auto view = expectedToOptional(analysis.getSharedView(load.getLocal()));
  if (!request || !view)
    return false;
  unsigned numBlocks = getBlocksPerCluster(load);
  auto plan = expectedToOptional(planSharedOut(*view, *request, numBlocks));
  return plan && bit(plan->shares.size()) == numBlocks;
}
