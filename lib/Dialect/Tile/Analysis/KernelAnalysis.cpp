//===- KernelAnalysis.cpp - What is known of a kernel's values ------------===//

#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"

#include "Facts.h"
#include "Masks.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Hardware/Target.h"

using namespace mlir;
using namespace tile;
using llvm::KnownBits;

KernelAnalysis::KernelAnalysis(Operation *kernel)
    : facts(std::make_unique<FactTable>(kernel)) {}

KernelAnalysis::~KernelAnalysis() = default;

KnownBits KernelAnalysis::getKnownBits(Value integer) const {
  return facts->lookup(integer).bits.sextOrTrunc(64);
}

KnownMemref KernelAnalysis::getKnownMemref(Value memref) const {
  return facts->lookup(memref).memref;
}

SmallVector<Value> KernelAnalysis::getRoots(Value memref) const {
  return facts->lookup(memref).roots;
}

SmallVector<BufferSource, 1> KernelAnalysis::getSources(Value buffer) const {
  return facts->lookup(buffer).sources;
}

GlobalView KernelAnalysis::getGlobalView(GlobalAccessOp op) const {
  auto type = cast<ShapedType>(op.getLocal().getType());
  KnownMemref memref = getKnownMemref(op.getMemref());
  GlobalView view{TileShape(type.getShape()),
                  getStorageBits(type.getElementType())};
  llvm::append_range(view.strides,
                     ArrayRef(memref.strides).take_back(type.getRank()));

  view.start = memref.offset;
  for (auto [index, stride] : llvm::zip_equal(op.getIndices(), memref.strides))
    view.start =
        KnownBits::add(view.start, KnownBits::mul(getKnownBits(index), stride));

  // Chosen rows are not neighbours, and even a single one may be any.
  auto masked = dyn_cast<MaskedAccessOp>(*op);
  auto isChosen = [&](unsigned dim) {
    return dim == 0 && masked && masked.getRowTile();
  };
  for (auto [dim, stride] : llvm::enumerate(view.strides))
    if (stride.isConstant() && stride.getConstant().isOne() && !isChosen(dim) &&
        (!view.contiguousDim || view.shape[dim] > 1))
      view.contiguousDim = dim;

  uint64_t alignment = 8 * std::min<uint64_t>(memref.rootAlignment, kLineBytes);
  for (auto [dim, stride] : llvm::enumerate(view.strides))
    if (dim != view.contiguousDim && (view.shape[dim] > 1 || isChosen(dim)))
      alignment = std::min(alignment, uint64_t(view.elementBits) << std::min(
                                          stride.countMinTrailingZeros(), 16u));
  view.alignmentBits = alignment;

  if (isa<AtomicAddOp, AtomicReduceOp>(*op))
    view.maxVectorSize = 1;
  else if (masked && masked.getMaskTile() && view.contiguousDim)
    view.maxVectorSize =
        getRepeatLength(masked.getMaskTile(), *view.contiguousDim, *this);
  return view;
}

Expected<SharedView> KernelAnalysis::getSharedView(Value buffer) const {
  std::optional<SharedView> joined;
  for (BufferSource &source : getSources(buffer)) {
    SharedType type = source.allocation.getType();
    SharedView view{getSharedLayout(type),
                    getStorageBits(type.getElementType()), source.window};
    if (!joined) {
      joined = std::move(view);
      continue;
    }
    if (joined->layout != view.layout ||
        joined->window.dims != view.window.dims ||
        joined->window.steps != view.window.steps)
      return makeError(
          "control flow chooses between views of a {0} and a {1} buffer that "
          "differ in shape, layout, steps or transposition; allocate and view "
          "both alike, or use each view inside its own branch",
          joined->layout.getShape().str(), view.layout.getShape().str());
    for (auto [origin, other] :
         llvm::zip_equal(joined->window.origin, view.window.origin))
      origin = origin.intersectWith(other);
  }
  if (!joined)
    return makeError(
        "the buffer cannot be traced to a tile.alloc; pass buffers "
        "only through tile ops, scf ops and arith.select");
  return std::move(*joined);
}
