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
    : elementType(cast<MemRefType>(memref.getType()).getElementType()),
      emitter(emitter), shape(shape), elementBits(getStorageBits(elementType)) {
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
                          toByteOffset(emitter, offset, elementBits));
  skew = offset & (llvm::divideCeil(8, elementBits) - 1);
}

MemoryAccess GlobalWindow::getAccess(Elements &elements, Bits first,
                                     unsigned bits, Int predicate,
                                     std::optional<Int> distance) const {
  // The thread's part comes first, and is shared by most of its accesses. The
  // rest is the same in every thread, and often constant.
  Bits shared = first & elements.map.getSupport();
  ArrayRef<Int> steps = ArrayRef(strides).take_back(shape.getRank());
  int64_t perByte = llvm::divideCeil(8, elementBits);
  Int own = bits < 8 ? skew : emitter.i64(0);
  for (auto [dim, step] : llvm::enumerate(steps))
    own = own + elements.getIndex(dim, shared).resize(64) * step +
          step * (shape.unpack(first ^ shared, dim) % perByte);
  if (distance)
    own = own + *distance;

  Value address =
      emitter.advance(start, toByteOffset(emitter, own, elementBits));
  for (auto [dim, step] : llvm::enumerate(steps))
    address = emitter.advance(
        address, step * (shape.unpack(first ^ shared, dim) / perByte *
                         llvm::divideCeil(elementBits, 8)));
  return {address, bits, predicate, /*buffer=*/{},
          bits < 8 ? toBitOffset(own, elementBits) : Int()};
}

Value GlobalWindow::getAddress(Elements &elements, Bits first) const {
  return getAccess(elements, first, 8, Int()).address;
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
  return ((address & (bytes - 1)) | skew).eq(0);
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
