//===- Wgmma.cpp - Lowers dots to wgmma -----------------------------------===//
//
// The instruction is inline PTX, since upstream's op cannot take A from
// registers.
//
//===----------------------------------------------------------------------===//

#include "MemoryAccess.h"
#include "Patterns.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "tile/Dialect/Tile/Analysis/WgmmaPlans.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;

static char getConstraint(Type type) {
  return type.isF32() ? 'f' : type.isInteger(64) ? 'l' : 'r';
}

/// Emits `text`, which gives `count` values of `type`. They start out as `tied`
/// unless that is empty.
static SmallVector<Value> emitTied(Emitter &emitter, StringRef text, Type type,
                                   unsigned count, ValueRange tied,
                                   ValueRange inputs = {}) {
  SmallVector<std::string> constraints(count, {'=', getConstraint(type)});
  for (size_t index : llvm::seq(tied.size()))
    constraints.push_back(std::to_string(index));
  for (Type input : inputs.getTypes())
    constraints.push_back({getConstraint(input)});
  SmallVector<Value> operands(tied);
  llvm::append_range(operands, inputs);
  return getMembers(emitter,
                    emitter
                        .emitPTX(PtxEffect::Ordered, getStructOf(type, count),
                                 text, llvm::join(constraints, ","), operands)
                        .getRes());
}

/// The same values, which LLVM must have computed by now and not use before.
static SmallVector<Value> pin(Emitter &emitter, ValueRange values) {
  return emitTied(emitter, "", values.front().getType(), values.size(), values);
}

/// The operands `$first, ...` as a PTX vector.
static std::string formatVector(unsigned first, unsigned count) {
  return "{$" +
         llvm::join(llvm::map_range(llvm::seq(first, first + count),
                                    [](unsigned i) { return llvm::utostr(i); }),
                    ", $") +
         "}";
}

namespace {
/// The descriptors of an operand that is a buffer.
class Descriptors {
public:
  Descriptors(Emitter &emitter, Buffer buffer, WgmmaDescriptor description,
              const BitMatrix &warpgroups, Int warpgroup)
      : description(description), buffer(std::move(buffer)),
        corners(emitter, this->buffer.view.window.shape, warpgroups, warpgroup),
        addresses(this->buffer, corners) {}

  /// The descriptor of the instruction whose first element is at `corner`.
  Value get(Bits corner);

  const WgmmaDescriptor description;

private:
  Buffer buffer;
  Elements corners;
  SharedAddresses addresses;
  /// The low word of the descriptor of each pointer that others are offsets of.
  DenseMap<Value, Int> words;
};
} // namespace

Value Descriptors::get(Bits corner) {
  constexpr unsigned kUnitBits = 4;
  constexpr int64_t kAddressMask = 0x3ffff;
  Emitter &emitter = corners.emitter;
  auto [pointer, offset] = addresses.getParts(corner);
  uint64_t fields = description.encode();
  auto [word, isNew] = words.try_emplace(pointer);
  if (isNew) {
    Int address = emitter.wrap(emitter.create<LLVM::PtrToIntOp>(
        emitter.builder.getI32Type(), pointer));
    word->second = ((address & kAddressMask) >> kUnitBits) | int32_t(fields);
  }
  // The sum stays within its field, as shared memory is smaller than 256 KiB.
  return (word->second + (offset >> kUnitBits)).resize(64) |
         int64_t(fields & ~lowBits(32));
}

namespace {
class WgmmaLowering {
public:
  WgmmaLowering(WgmmaOp op, Emitter &emitter, WgmmaPlan plan)
      : op(op), emitter(emitter), plan(std::move(plan)),
        shape(op.getType().getShape()) {}

  Lowered emit(Operands<WgmmaOp> operands, const KernelLowering &kernel);

private:
  using Patch = WgmmaPlan::Patch;

  Bits getCoordinate(unsigned index, Bits corner, int64_t k) const {
    auto type = cast<ShapedType>(op->getOperand(index).getType());
    return getOperandCoordinate(shape, corner, TileShape(type.getShape()),
                                index, k);
  }

  LogicalResult describe(unsigned index, ValueRange lowered,
                         const KernelLowering &kernel);
  void gatherWords(const Fragment &a);
  SmallVector<Bits> getRegisters(const Patch &patch) const;
  SmallVector<Value> emitStep(const Patch &patch, int64_t k, ValueRange sums);

  WgmmaOp op;
  Emitter &emitter;
  WgmmaPlan plan;
  TileShape shape;
  std::optional<Descriptors> descriptors[2];
  /// The four registers of A for each instruction, by its first element.
  DenseMap<Bits, SmallVector<Value>> words;
};
} // namespace

LogicalResult WgmmaLowering::describe(unsigned index, ValueRange lowered,
                                      const KernelLowering &kernel) {
  OpOperand &operand = op->getOpOperand(index);
  FailureOr<Buffer> buffer = kernel.getBuffer(op, operand.get(), lowered);
  if (failed(buffer))
    return failure();
  Expected<WgmmaDescriptor> description =
      describeWgmmaOperand(operand, kernel.analysis);
  if (!description)
    return reportUnprepared(op,
                            "wgmma cannot read an operand, because " +
                                toString(description.takeError()),
                            "tile-expand-conversions");
  BitMatrix warpgroups = plan.warpgroups.map(
      [&](Bits corner) { return getCoordinate(index, corner, 0); });
  descriptors[index].emplace(
      emitter, *buffer, *description, warpgroups,
      warpgroups.getSupport() ? emitter.wrap(kernel.warp) / kWarpsPerWarpgroup
                              : emitter.i32(0));
  return success();
}

void WgmmaLowering::gatherWords(const Fragment &a) {
  unsigned m = shape.getRank() - 2;
  int64_t perWord = plan.termsPerStep / 8;
  for (int64_t step : llvm::seq(plan.numSteps)) {
    int64_t first = step * plan.termsPerStep;
    for (const Patch &patch : plan.patches) {
      SmallVector<Value> &four = words[getCoordinate(0, patch.corner, first)];
      if (!four.empty())
        continue;
      SmallVector<Bits> offsets;
      for (int64_t k : {first, first + plan.termsPerStep / 2})
        for (Bits row : {patch.corner, patch.corner ^ shape.pack(m, 8)})
          for (int64_t term : llvm::seq(k, k + perWord))
            offsets.push_back(getCoordinate(0, row, term));
      four = a.getWords(offsets);
    }
  }
}

/// The accumulator's registers, in the instruction's order.
SmallVector<Bits> WgmmaLowering::getRegisters(const Patch &patch) const {
  BitMatrix four = {1, shape.pack(shape.getRank() - 2, 8)};
  SmallVector<Bits> offsets;
  for (int64_t column = 0; column < patch.numColumns; column += 8)
    offsets.append(tile::getRegisters(patch.corner + column, four));
  return offsets;
}

/// Empty `sums` are zeros.
SmallVector<Value> WgmmaLowering::emitStep(const Patch &patch, int64_t k,
                                           ValueRange sums) {
  Bits cornerOfA = getCoordinate(0, patch.corner, k);
  SmallVector<Value> inputs = words.lookup(cornerOfA);
  if (descriptors[0])
    inputs.push_back(descriptors[0]->get(cornerOfA));
  inputs.push_back(descriptors[1]->get(getCoordinate(1, patch.corner, k)));

  Type sum = op.getType().getElementType();
  Type a = op.getA().getType().getElementType();
  unsigned count = patch.numColumns / 2, first = count + sums.size();
  std::string text = formatv(
      "wgmma.mma_async.sync.aligned.m64n{0}k{1}.{2}.{3}.{4} {5}, {6}, ${7}, "
      "{8}",
      patch.numColumns, plan.termsPerStep, sum.isF32() ? "f32" : "s32",
      getWgmmaTypeName(a, op.getUnsignedA()),
      getWgmmaTypeName(op.getB().getType().getElementType(), op.getUnsignedB()),
      formatVector(0, count),
      descriptors[0] ? "$" + llvm::utostr(first) : formatVector(first, 4),
      first + inputs.size() - 1, int(!sums.empty()));
  // Floats have a sign for each operand, and those of 16 bits an order.
  if (sum.isF32())
    text += ", 1, 1";
  for (const std::optional<Descriptors> &operand : descriptors)
    if (operand && a.isFloat(16))
      text += operand->description.isTransposed ? ", 1" : ", 0";
  return emitTied(emitter, text + ";", sum, count, sums, inputs);
}

Lowered WgmmaLowering::emit(Operands<WgmmaOp> operands,
                            const KernelLowering &kernel) {
  if (failed(describe(1, operands.getB(), kernel)))
    return failure();
  Type a = op.getA().getType();
  if (isa<SharedType>(a)) {
    if (failed(describe(0, operands.getA(), kernel)))
      return failure();
  } else if (haveSameRegisters(plan.a, getThreadLayout(a))) {
    gatherWords(Fragment::unpack(emitter, a, operands.getA()));
  } else {
    return reportUnprepared(op, "the layout of A does not suit the result's",
                            "tile-expand-conversions");
  }

  // Registers must be written before the fence. An accumulator that may be in
  // flight was, and must be left alone.
  Value c = op.getC();
  bool isZero = matchPattern(c, m_PosZeroFloat()) || matchPattern(c, m_Zero());
  bool isSettled = isZero || isa<BlockArgument>(c) ||
                   isa<WgmmaOp, WgmmaResultOp>(c.getDefiningOp());
  Fragment sum =
      Fragment::unpack(emitter, op.getType(),
                       isSettled ? SmallVector<Value>(operands.getC())
                                 : pin(emitter, operands.getC()));
  emitter.create<NVVM::WgmmaFenceAlignedOp>();

  for (int64_t step : llvm::seq(plan.numSteps)) {
    for (const Patch &patch : plan.patches) {
      SmallVector<Bits> offsets = getRegisters(patch);
      SmallVector<Value> sums;
      if (step > 0 || !isZero)
        for (Bits offset : offsets)
          sums.push_back(sum.get(offset));
      for (auto [offset, value] : llvm::zip_equal(
               offsets, emitStep(patch, step * plan.termsPerStep, sums)))
        sum.set(offset, value);
    }
  }
  return sum.pack(op.getType());
}

static Lowered lowerWgmma(WgmmaOp op, Operands<WgmmaOp> operands,
                          Emitter &emitter, const KernelLowering &kernel) {
  if (!kernel.target.hasWgmma())
    return emitError(op.getLoc(), "cannot use wgmma: expected sm_90a, got ")
           << kernel.target.name << "; compile for sm_90a";
  Expected<WgmmaPlan> plan = planWgmma(op, kernel.analysis);
  if (!plan)
    return emitError(op.getLoc(), "cannot use wgmma: ")
           << toString(plan.takeError());
  return WgmmaLowering(op, emitter, std::move(*plan)).emit(operands, kernel);
}

static Lowered lowerWgmmaResult(WgmmaResultOp, Operands<WgmmaResultOp> operands,
                                Emitter &emitter, const KernelLowering &) {
  return pin(emitter, operands.getSource());
}

void tile::populateWgmmaPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerWgmma);
  patterns.add(lowerWgmmaResult);
}
