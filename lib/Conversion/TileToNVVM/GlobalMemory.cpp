//===- GlobalMemory.cpp - Addresses and bounds of a window ----------------===//

#include "GlobalMemory.h"

#include "Fragment.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;

static Value getAlignedPointer(Emitter &emitter, Value memref) {
  Value address = emitter.toBits(
      emitter.create<memref::ExtractAlignedPointerAsIndexOp>(memref));
  Type global = emitter.getPointerType(kGlobalSpace);
  if (cast<MemRefType>(memref.getType()).getMemorySpace())
    return emitter.create<LLVM::IntToPtrOp>(global, address);
  return emitter.create<LLVM::AddrSpaceCastOp>(
      global,
      emitter.create<LLVM::IntToPtrOp>(emitter.getPointerType(0), address));
}

GlobalWindow::GlobalWindow(Emitter &emitter, Value memref,
                           ValueRange firstIndices, const TileShape &shape)
    : emitter(emitter), shape(shape),
      elementBytes(
          getStorageBits(cast<MemRefType>(memref.getType()).getElementType()) /
          8) {
  auto metadata = emitter.create<memref::ExtractStridedMetadataOp>(memref);
  Int offset = emitter.fromIndex(metadata.getConstifiedMixedOffset());
  for (auto [index, size, stride] :
       llvm::zip_equal(firstIndices, metadata.getConstifiedMixedSizes(),
                       metadata.getConstifiedMixedStrides())) {
    indices.push_back(emitter.fromIndex(index));
    sizes.push_back(emitter.fromIndex(size));
    strides.push_back(emitter.fromIndex(stride));
    offset = offset + indices.back() * strides.back();
  }
  start = emitter.advance(getAlignedPointer(emitter, memref),
                          offset * elementBytes);
}

Value GlobalWindow::getAddress(Elements &elements, Bits first) const {
  // The thread's part comes first, and is shared by most of its accesses. The
  // rest is the same in every thread, and often constant.
  Bits shared = first & elements.map.getSupport();
  Int own = emitter.i64(0);
  Value address = start;
  for (unsigned dim : llvm::seq(shape.getRank()))
    own = own + elements.getIndex(dim, shared).resize(64) *
                    strides[countLeadingDims() + dim];
  address = emitter.advance(address, own * elementBytes);
  for (unsigned dim : llvm::seq(shape.getRank()))
    address = emitter.advance(
        address, strides[countLeadingDims() + dim] *
                     (shape.unpack(first ^ shared, dim) * elementBytes));
  return address;
}

Int GlobalWindow::isInterior() const {
  Int result = emitter.i1(true);
  for (auto [dim, index, size] : llvm::enumerate(indices, sizes)) {
    int64_t extent =
        dim < countLeadingDims() ? 1 : shape[dim - countLeadingDims()];
    // One unsigned comparison tests both ends.
    result = result & index.ult((size - (extent - 1)).clamp(0, INT64_MAX));
  }
  return result;
}

Int GlobalWindow::isAligned(unsigned bytes) const {
  Int address = emitter.wrap(
      emitter.create<LLVM::PtrToIntOp>(emitter.builder.getI64Type(), start));
  return (address & (bytes - 1)).eq(0);
}

GlobalWindow::Bounds GlobalWindow::getBounds() const {
  Bounds bounds;
  bounds.hasLeading = emitter.i1(true);
  for (auto [dim, index, size] : llvm::enumerate(indices, sizes)) {
    if (dim < countLeadingDims()) {
      bounds.hasLeading =
          bounds.hasLeading & index.sge(0) & index.sle(size - 1);
      continue;
    }
    // Clamping the index first keeps the differences from overflowing.
    int64_t extent = shape[dim - countLeadingDims()];
    Int near = index.clamp(-extent, INT64_MAX >> 1);
    Int low = (emitter.i64(0) - near).clamp(0, extent);
    Int high = (size - near).clamp(low, extent);
    bounds.low.push_back(low.resize(32));
    bounds.count.push_back((high - low).resize(32));
  }
  return bounds;
}

Int GlobalWindow::Bounds::contains(Elements &elements, Bits first) const {
  const TileShape &shape = elements.shape;
  Int result = hasLeading;
  for (unsigned dim : llvm::seq(shape.getRank())) {
    uint64_t last = shape.unpack(first | elements.map.getSupport(), dim);
    if (low[dim].getConstant() != 0 || count[dim].getConstant() <= last)
      result =
          result & (elements.getIndex(dim, first) - low[dim]).ult(count[dim]);
  }
  return result;
}

SmallVector<Value> tile::getFillWords(Emitter &emitter, Value fill,
                                      unsigned bits) {
  if (!fill)
    return SmallVector<Value>(llvm::divideCeil(bits, 32), emitter.i32(0));
  Fragment fragment(emitter, fill.getType());
  fragment.set(0, fill);
  return fragment.getWords(
      SmallVector<Bits>(bits / getStorageBits(fill.getType()), 0));
}
