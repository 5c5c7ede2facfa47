//===- SharedMemory.cpp - Addresses in a buffer ---------------------------===//

#include "SharedMemory.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tile;

//===----------------------------------------------------------------------===//
// Addresses
//===----------------------------------------------------------------------===//

/// Whether padding treats a step of `distance` alike wherever it starts.
static bool commutesWithPadding(const SharedLayout &layout, int64_t distance) {
  return llvm::all_of(layout.getPadding(), [&](const Padding &gap) {
    return distance % gap.interval == 0;
  });
}

SharedAddresses::SharedAddresses(const Buffer &buffer, Elements &elements)
    : buffer(buffer), elements(elements) {
  const SharedView &view = buffer.view;
  const SharedLayout &layout = view.layout;
  const TileShape &shape = layout.getShape();
  Bits linear = view.getLinearBits();

  for (Bits unit : BitMatrix::identity(view.window.shape.getNumBits())) {
    Bits target = view.toAllocation(unit);
    bool isAdditive =
        (target & layout.getPieceMask()) ||
        (!(unit & elements.map.getSupport()) &&
         commutesWithPadding(layout, layout.getUnpaddedOffset(target)));
    if (!(unit & linear) || !isAdditive)
      recomputedBits |= unit;
  }

  Bits disturbed = 0;
  for (auto [dim, target] : llvm::enumerate(view.window.dims))
    if (view.window.shape.getMask(dim) & ~linear)
      disturbed |= shape.getMask(target);
  for (auto [dim, first] : llvm::enumerate(view.window.origin))
    if (first.isConstant() && layout.getPadding().empty())
      staticOrigin |= shape.pack(dim, first.One.getZExtValue()) & ~disturbed;

  Bits unknown = view.getNonlinearSupport() & ~staticOrigin;
  for (auto [index, offset] : llvm::enumerate(layout.getOffsetInPiece()))
    if (unknown & bit(index))
      dynamicOffsetBits |= offset;
  for (Bits column : elements.map)
    dynamicOffsetBits |= view.getLinearOffset(column);
}

SharedAddresses::Offset SharedAddresses::computeOffset(Bits first) {
  Emitter &emitter = elements.emitter;
  const SharedView &view = buffer.view;
  const SharedLayout &layout = view.layout;
  const TileShape &shape = layout.getShape();
  const Window &window = view.window;
  Bits linear = view.getLinearBits();

  // The linear bits go from the thread's index to the offset in one step.
  Int inPiece = elements.index.apply(
      elements.map.map([&](Bits c) { return view.getLinearOffset(c); }));
  Int pieces = emitter.i32(0);
  for (unsigned dim : llvm::seq(shape.getRank())) {
    Int rest = buffer.origin.empty() || (staticOrigin & shape.getMask(dim))
                   ? emitter.i32(0)
                   : emitter.wrap(buffer.origin[dim]);
    Int index = rest;
    if (const unsigned *found = llvm::find(window.dims, dim);
        found != window.dims.end()) {
      unsigned own = found - window.dims.begin();
      Int along = elements.getIndex(own, first);
      rest = rest +
             (along & window.shape.unpack(~linear, own)) * window.steps[own];
      index = index + along * window.steps[own];
    }
    inPiece = inPiece ^ rest.apply(layout.getOffsetInPiece().slice(
                            shape.getShift(dim), shape.getNumBits(dim)));
    pieces = pieces +
             (index >> layout.getPieceBits(dim)) * layout.getPieceStride(dim);
  }
  return {inPiece, pieces};
}

SharedAddresses::Offset SharedAddresses::getDynamicOffset(Bits recomputed,
                                                          Bits flipped) {
  auto [entry, isNew] = offsets.try_emplace(recomputed);
  if (isNew)
    entry->second = computeOffset(recomputed);
  Offset offset{entry->second.inPiece ^ flipped, entry->second.pieces};
  if (buffer.view.layout.getPadding().empty())
    return offset;
  Int unpadded = offset.inPiece + offset.pieces;
  Int padded = unpadded;
  for (const Padding &gap : buffer.view.layout.getPadding())
    padded = padded + (unpadded >> llvm::Log2_64(gap.interval)) * gap.amount;
  return {padded, elements.emitter.i32(0)};
}

SharedAddresses::Split SharedAddresses::split(Bits first) const {
  const SharedLayout &layout = buffer.view.layout;
  Bits constant =
      buffer.view.toAllocation(first & ~recomputedBits) ^ staticOrigin;
  // The constant's offset is added, except where it meets dynamic bits.
  Bits flipped = layout.getOffsetInPiece().apply(constant) & dynamicOffsetBits;
  return {first & recomputedBits, flipped,
          layout.pad(layout.getUnpaddedOffset(constant) - flipped)};
}

Value SharedAddresses::get(Bits first) {
  auto [base, bytes] = getParts(first);
  return elements.emitter.advance(base, elements.emitter.i32(bytes));
}

std::pair<Value, int64_t> SharedAddresses::getParts(Bits first) {
  Emitter &emitter = elements.emitter;
  unsigned elementBits = buffer.view.elementBits;
  auto advance = [&](Value address, Int offset) {
    return emitter.advance(address, toByteOffset(emitter, offset, elementBits));
  };
  auto [recomputed, flipped, added] = split(first);
  Value &base = bases[{recomputed, flipped}];
  if (!base) {
    // In a ring only the second term changes from one iteration to the next.
    Offset offset = getDynamicOffset(recomputed, flipped);
    base = advance(advance(buffer.base, offset.inPiece), offset.pieces);
  }
  return {base, added * elementBits / 8};
}

MemoryAccess SharedAddresses::getAccess(Bits first, unsigned bits,
                                        Int predicate) {
  if (bits >= 8)
    return {get(first), bits, predicate, buffer.name};
  Emitter &emitter = elements.emitter;
  unsigned elementBits = buffer.view.elementBits;
  int64_t perByte = 8 / elementBits;
  auto [recomputed, flipped, added] = split(first);
  Offset offset = getDynamicOffset(recomputed, flipped);
  Int position = offset.inPiece + offset.pieces + added % perByte;
  Value byte = emitter.advance(buffer.base,
                               toByteOffset(emitter, position, elementBits));
  return {emitter.advance(byte, emitter.i32(added / perByte)), bits, predicate,
          buffer.name, toBitOffset(position, elementBits)};
}

Value tile::getElementAddress(Emitter &emitter, const Buffer &buffer,
                              Int coordinate) {
  const TileShape &shape = buffer.view.window.shape;
  Elements element(emitter, shape, BitMatrix::identity(shape.getNumBits()),
                   coordinate);
  return SharedAddresses(buffer, element).get(0);
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

static NVVM::MMALayout getMatrixLayout(const SharedAccessPlan &plan) {
  return plan.kind == SharedAccessKind::Matrix ? NVVM::MMALayout::row
                                               : NVVM::MMALayout::col;
}

static NVVM::LdStMatrixShapeAttr getMatrixShape(Emitter &emitter) {
  return NVVM::LdStMatrixShapeAttr::get(emitter.builder.getContext(), 8, 8);
}

static SmallVector<Value> emitLoadMatrix(Emitter &emitter,
                                         const SharedAccessPlan &plan,
                                         const MemoryAccess &access) {
  unsigned count = plan.bitsPerLane / 32;
  auto load = emitter.create<NVVM::LdMatrixOp>(
      getStructOf(emitter.builder.getI32Type(), count), access.address, count,
      getMatrixLayout(plan), getMatrixShape(emitter),
      NVVM::LdStMatrixEltType::B16);
  nameBuffer(load, access.buffer);
  return getMembers(emitter, load);
}

void tile::emitSharedLoad(Emitter &emitter, const SharedAccessPlan &plan,
                          const Buffer &buffer, Fragment &fragment,
                          Bits shift) {
  const TileShape &shape = buffer.view.window.shape;
  Elements elements(emitter, shape, plan.addresses, emitter.getThread());
  SharedAddresses addresses(buffer, elements);

  // A lane with only excess to load reads the first element instead. Loads of
  // part of a byte have a predicate anyway.
  Value spare;
  if (shape.hasExcess()) {
    Elements corner(emitter, shape, {}, emitter.i32(0));
    spare = SharedAddresses(buffer, corner).get(0);
  }
  for (Bits first : plan.firsts) {
    MemoryAccess access =
        addresses.getAccess(first, plan.bitsPerLane, emitter.i1(true));
    if (spare && access.bits < 8)
      access.predicate = elements.isElement(first);
    else if (spare)
      access.address =
          emitter.select(elements.isElement(first), access.address, spare);
    fragment.setWords(getRegisters(first ^ shift, plan.vector),
                      plan.kind == SharedAccessKind::Plain
                          ? emitLoad(emitter, access)
                          : emitLoadMatrix(emitter, plan, access));
  }
}

void tile::emitSharedStore(Emitter &emitter, const SharedAccessPlan &plan,
                           const Buffer &buffer, const Fragment &fragment,
                           Bits shift) {
  emitter.emitIf(emitter.isActive(plan.idleThreadBits), [&] {
    Elements elements(emitter, buffer.view.window.shape, plan.addresses,
                      emitter.getThread());
    SharedAddresses addresses(buffer, elements);
    for (Bits first : plan.firsts) {
      SmallVector<Value> words =
          fragment.getWords(getRegisters(first ^ shift, plan.vector));
      if (plan.kind == SharedAccessKind::Plain)
        emitStore(emitter,
                  addresses.getAccess(first, plan.bitsPerLane,
                                      elements.isElement(first)),
                  words);
      else
        nameBuffer(emitter.create<NVVM::StMatrixOp>(
                       addresses.get(first), words, getMatrixLayout(plan),
                       getMatrixShape(emitter), NVVM::LdStMatrixEltType::B16),
                   buffer.name);
    }
  });
}
