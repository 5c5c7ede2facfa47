//===- TmaPlans.cpp - The plan of a copy by TMA ---------------------------===//

#include "tile/Dialect/Tile/Analysis/TmaPlans.h"

#include "tile/Dialect/Tile/Analysis/HostView.h"

using namespace mlir;
using namespace tile;
using llvm::KnownBits;

/// The dimensions of the memref that come before those of the tile.
static unsigned countLeadingDims(GlobalAccessOp op) {
  return op.getIndices().size() -
         cast<ShapedType>(op.getLocal().getType()).getRank();
}

unsigned tile::getTmaInnerDim(GlobalAccessOp op,
                              const KernelAnalysis &analysis) {
  return countLeadingDims(op) + *analysis.getGlobalView(op).contiguousDim;
}

/// Checks that `elements` are whole chunks. `name` says what they measure.
static Error checkChunks(const KnownBits &elements, unsigned elementBytes,
                         const Twine &name, StringRef remedy) {
  if (elements.countMinTrailingZeros() >=
      llvm::Log2_32(kTmaChunkBytes / elementBytes))
    return Error::success();
  if (elements.isConstant())
    return makeError(
        "{0} is {1} bytes, not a multiple of {2}; make it one", name.str(),
        (elements.getConstant() * elementBytes).getSExtValue(), kTmaChunkBytes);
  return makeError("{0} is not known to be a multiple of {1} bytes; {2}",
                   name.str(), kTmaChunkBytes, remedy);
}

Error tile::checkTmaSource(GlobalAccessOp op, const KernelAnalysis &analysis) {
  GlobalView view = analysis.getGlobalView(op);
  KnownMemref memref = analysis.getKnownMemref(op.getMemref());
  unsigned elementBytes = view.elementBits / 8;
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

  constexpr StringRef kPromise = "promise it with tile.align = 16";
  unsigned inner = getTmaInnerDim(op, analysis);
  for (auto [dim, stride] : llvm::enumerate(memref.strides)) {
    if (dim == inner)
      continue;
    if (stride.isNegative() || stride.isZero())
      return makeError("the stride of dimension {0} is not positive; copy the "
                       "array to a positive one",
                       dim);
    if (Error error =
            checkChunks(stride, elementBytes,
                        "the stride of dimension " + Twine(dim), kPromise))
      return error;
  }
  if (memref.rootAlignment < kTmaChunkBytes)
    return makeError("the array's base is not known to be a multiple of {0} "
                     "bytes; {1}",
                     kTmaChunkBytes, kPromise);
  if (Error error =
          checkChunks(memref.offset, elementBytes, "the view's offset",
                      "promise it with tile.multiple_of"))
    return error;

  // What is unknown of the indices is tested at run time.
  KnownBits start = analysis.getKnownBits(op.getIndices()[inner]);
  if (start.One.getZExtValue() * elementBytes % kTmaChunkBytes != 0)
    return checkChunks(start, elementBytes,
                       "the offset along dimension " + Twine(inner),
                       "it never is one, so move the window");
  return Error::success();
}

Expected<TmaPlan> tile::planTma(GlobalAccessOp op,
                                const KernelAnalysis &analysis) {
  if (Error error = checkTmaSource(op, analysis))
    return error;
  Expected<SharedView> view = analysis.getSharedView(op.getLocal());
  if (!view)
    return view.takeError();
  return planTma(*view, *analysis.getGlobalView(op).contiguousDim);
}
