//===- TmaCopy.cpp - The tests and the boxes of a copy by TMA -------------===//

#include "TmaCopy.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tile;

/// More boxes than this are issued in a loop.
static constexpr int64_t kMaxUnrolledBoxes = 8;

TmaCopy::TmaCopy(GlobalAccessOp op, Value memref, ValueRange indices,
                 const Buffer &buffer, Emitter &emitter,
                 const KernelLowering &kernel)
    : op(op), memref(memref), indices(indices), buffer(buffer),
      emitter(emitter), kernel(kernel), shape(buffer.view.window.shape),
      plan(expectedToOptional(planTma(op, kernel.analysis))) {}

/// The tile's extent along a dimension of the memref.
int64_t TmaCopy::getExtent(unsigned dim) const {
  unsigned numLeading = indices.size() - shape.getRank();
  return dim < numLeading ? 1 : shape[dim - numLeading];
}

/// Whether `number` is a multiple of `unit`, a power of two.
static Int isMultiple(Emitter &emitter, Int number,
                      const llvm::KnownBits &known, int64_t unit) {
  return known.countMinTrailingZeros() >= llvm::Log2_64(unit)
             ? emitter.i1(true)
             : (number & (unit - 1)).eq(0);
}

Int TmaCopy::startsAt(const GlobalWindow &window, unsigned dim,
                      int64_t unit) const {
  return isMultiple(
      emitter, window.indices[dim],
      kernel.analysis.getKnownBits(GlobalAccessOp(op).getIndices()[dim]), unit);
}

/// The launcher makes the same test; see Manifest.h.
Int TmaCopy::isMapValid(const GlobalWindow &window,
                        ArrayRef<MapDim> dims) const {
  int64_t strideEnd = 8 * bit(40) / buffer.view.elementBits;
  Int result = emitter.i1(true);
  for (const MapDim &dim : dims) {
    if (!dim.isRun)
      result =
          result & (window.sizes[dim.dim] - dim.unit).ult(INT32_MAX * dim.unit);
    if (dim.dim != dims.front().dim)
      result = result & (window.strides[dim.dim] - 1).ult(strideEnd - 1);
  }
  return result;
}

Int TmaCopy::isLegal() const {
  if (!plan)
    return emitter.i1(false);
  GlobalWindow window = getWindow();
  SmallVector<MapDim> dims = getMapDims(op, *plan, plan->grids.front());
  unsigned inner = dims.front().dim;
  int64_t chunk = 8 * kTmaChunkBytes / buffer.view.elementBits;
  if (plan->isBulk)
    return window.isInterior() & startsAt(window, inner, chunk);

  // What depends on the arguments alone comes first, to move out of loops.
  bool isStore = isa<TmaStoreOp>(op);
  Int result = isMapValid(window, dims);

  // A map ends with its last whole byte or run. A store writes whole chunks,
  // even the one that the edge cuts through.
  int64_t unit = std::max({dims.front().unit, plan->fold, isStore ? chunk : 1});
  KnownMemref known =
      kernel.analysis.getKnownMemref(GlobalAccessOp(op).getMemref());
  result = result &
           (isMultiple(emitter, window.sizes[inner], known.sizes[inner], unit) |
            window.indices[inner].sle(window.sizes[inner] - getExtent(inner)));

  for (const MapDim &dim : dims) {
    if (dim.isRun)
      continue;
    int64_t lowest = isStore ? 0 : INT32_MIN * dim.unit;
    result =
        result & (window.indices[dim.dim] - lowest)
                     .ult(INT32_MAX * dim.unit - getExtent(dim.dim) - lowest);
  }
  return result & startsAt(window, inner, chunk);
}

TmaCopy::Box TmaCopy::getBox(const GlobalWindow &window, unsigned grid,
                             Int corner) const {
  Box box{getElementAddress(emitter, buffer, corner)};
  // The instruction takes the address as it is before the swizzle.
  if (unsigned mask = plan->getSwizzleMask()) {
    Int address = emitter.wrap(emitter.create<LLVM::PtrToIntOp>(
        emitter.builder.getI32Type(), box.shared));
    box.shared = emitter.advance(box.shared, emitter.i32(0) - (address & mask));
  }

  Elements element(emitter, shape, BitMatrix::identity(shape.getNumBits()),
                   corner);
  if (plan->isBulk) {
    box.global = window.getAddress(element, 0);
    box.bytes = emitter.i32(llvm::product_of(plan->grids[grid].box) *
                            buffer.view.elementBits / 8);
    return box;
  }
  box.map = kernel.tensorMaps.at(op)[grid];
  unsigned numLeading = window.countLeadingDims();
  for (const MapDim &dim : getMapDims(op, *plan, plan->grids[grid])) {
    // The bits that a logical shift gets wrong are cut off.
    unsigned shift = llvm::Log2_64(dim.unit);
    Int coordinate = (window.indices[dim.dim] >> shift).resize(32);
    if (dim.dim >= numLeading)
      coordinate =
          coordinate + (element.getIndex(dim.dim - numLeading, 0) >> shift);
    box.coordinates.push_back(dim.isRun ? emitter.i32(0) : coordinate);
  }
  return box;
}

void TmaCopy::forEachBox(Int share,
                         llvm::function_ref<void(const Box &)> issue) const {
  GlobalWindow window = getWindow();
  Int own = share.apply(plan->shares);
  for (auto [index, grid] : llvm::enumerate(plan->grids)) {
    auto emitBox = [&](Int number) {
      Int corner = emitter.i32(0);
      for (unsigned dim : llvm::reverse(llvm::seq(shape.getRank()))) {
        Int first = number % grid.counts[dim] * grid.box[dim] + grid.first[dim];
        corner = corner | (first << shape.getShift(dim));
        number = number / grid.counts[dim];
      }
      if (!(corner.getConstant().value_or(0) & plan->shares.getSupport()))
        issue(getBox(window, index, corner | own));
    };
    if (grid.getNumBoxes() > kMaxUnrolledBoxes && plan->shares.empty())
      emitter.emitLoop(grid.getNumBoxes(), emitBox);
    else
      for (int64_t number : llvm::seq(grid.getNumBoxes()))
        emitBox(emitter.i32(number));
  }
}
