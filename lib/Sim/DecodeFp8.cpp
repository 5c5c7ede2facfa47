//===- DecodeFp8.cpp - Decodes the instructions on 8-bit floats -----------===//

#include "Decoder.h"

using namespace mlir;
using namespace tile;
using namespace tile::sim;

using Semantics = const llvm::fltSemantics &();

/// `cvt.rn.f16x2.e4m3x2` and its like, for one of the two numbers.
template <Mma::Input Format>
static void widenFp8(Register &result, const LaneOperands &operands) {
  for (auto [to, from] : llvm::zip_equal(result, operands.a))
    to = encodeFloat(decodeInput(from & 0xff, Format, 8), {16});
}

/// `cvt.rn.satfinite.e4m3x2.f32` and its like. `a` gives the upper byte.
template <Semantics GetSemantics>
static void narrowToFp8(Register &result, const LaneOperands &operands) {
  double limit = APFloat::getLargest(GetSemantics()).convertToDouble();
  auto narrow = [&](uint64_t bits) -> uint64_t {
    APFloat number(std::clamp(decodeFloat(bits, {32}), -limit, limit));
    if (number.isNaN())
      return 0x7f;
    bool losesInfo = false;
    number.convert(GetSemantics(), APFloat::rmNearestTiesToEven, &losesInfo);
    return number.bitcastToAPInt().getZExtValue();
  };
  for (auto [to, a, b] : llvm::zip_equal(result, operands.a, operands.b))
    to = narrow(a) << 8 | narrow(b);
}

/// Takes the name of an 8-bit float, and the dot after it, off `text`.
static std::optional<Mma::Input> consumeInput(StringRef &text) {
  if (text.consume_front("e4m3."))
    return Mma::Input::E4M3;
  if (text.consume_front("e5m2."))
    return Mma::Input::E5M2;
  return std::nullopt;
}

Decoder::Outcome Decoder::decodeFp8() {
  if (auto widen = dyn_cast<NVVM::ConvertF8x2ToF16x2Op>(op)) {
    if (widen.getRelu())
      return refuse("relu is not supported");
    LaneFunction function = isa<Float8E4M3FNType>(widen.getSrcType())
                                ? widenFp8<Mma::Input::E4M3>
                                : widenFp8<Mma::Input::E5M2>;
    Slots halves;
    for (Slot byte : getSlots(widen.getSrc()))
      halves.push_back(compute(function, {8}, {16}, byte));
    program.instructions.back().family = "";
    return define(std::move(halves));
  }

  if (auto narrow = dyn_cast<NVVM::ConvertF32x2ToF8x2Op>(op)) {
    if (narrow.getRelu() || isa<Float8E8M0FNUType>(narrow.getDstTy()))
      return refuse("only e4m3 and e5m2 without relu are supported");
    LaneFunction function = isa<Float8E4M3FNType>(narrow.getDstTy())
                                ? narrowToFp8<APFloat::Float8E4M3FN>
                                : narrowToFp8<APFloat::Float8E5M2>;
    Slot pair = compute(function, {32}, {16}, getSlots(op->getOperands()));
    return define(repack(pair, 16, getScalarType(narrow.getType()).width));
  }

  auto call = dyn_cast<LLVM::CallIntrinsicOp>(op);
  StringRef name = call ? call.getIntrin() : "";
  if (!name.consume_front("llvm.nvvm.mma.m16n8k32.row.col.f32."))
    return std::nullopt;
  std::optional<Mma::Input> a = consumeInput(name), b = consumeInput(name);
  if (!a || !b || name != "f32" || op->getNumOperands() != 10 ||
      op->getNumResults() != 1 || countScalars(op->getResultTypes()[0]) != 4u)
    return refuse("expected 6 words of e4m3 or e5m2, and 4 sums of f32");
  Instruction &mma = emit(Opcode::Mma, "mma", getSlots(op->getOperands()));
  mma.source = mma.result = {32};
  mma.immediate = program.mmas.size();
  defineResults(mma);
  program.mmas.push_back({*a, *b, /*inputBits=*/8, /*k=*/32,
                          /*saturates=*/false});
  return success();
}
