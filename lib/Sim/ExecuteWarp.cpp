//===- ExecuteWarp.cpp - shfl, elect and mma ------------------------------===//
//
// These instructions wait for their lanes, but do not order memory.
//
//===----------------------------------------------------------------------===//

#include "BlockRunner.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace tile;
using namespace tile::sim;
using mlir::NVVM::ShflKind;

BlockRunner::Step BlockRunner::gatherMembers(const Instruction &instruction) {
  for (unsigned lane : Lanes{lanes}) {
    LaneMask members = read(instruction, 0)[lane];
    if (!(members >> lane & 1))
      return fail("thread {0} is not in its own member mask {1:x8}",
                  getThread(lane), members);
    if (members & warp->liveLanes & ~lanes)
      return Step::Blocked;
  }
  return Step::Done;
}

/// The lane that `lane` reads, unless that is beyond the clamp.
static std::optional<unsigned> getShuffleSource(ShflKind kind, int lane,
                                                int offset, int clamp) {
  constexpr int kLaneMask = kWarpSize - 1;
  offset &= kLaneMask;
  int segmentMask = clamp >> 8 & kLaneMask;
  int first = lane & segmentMask;
  int limit = first | (clamp & kLaneMask & ~segmentMask);
  int source = kind == ShflKind::up     ? lane - offset
               : kind == ShflKind::down ? lane + offset
               : kind == ShflKind::bfly ? lane ^ offset
                                        : first | (offset & ~segmentMask);
  if (kind == ShflKind::up ? source < limit : source > limit)
    return std::nullopt;
  return source;
}

BlockRunner::Step BlockRunner::executeShuffle(const Instruction &instruction) {
  if (Step step = gatherMembers(instruction); step != Step::Done)
    return step;
  std::array<Register, 2> results = {};
  for (unsigned lane : Lanes{lanes}) {
    std::optional<unsigned> inRange = getShuffleSource(
        ShflKind(instruction.immediate), lane, read(instruction, 2)[lane],
        read(instruction, 3)[lane]);
    unsigned source = inRange.value_or(lane);
    if (!((lanes & read(instruction, 0)[lane]) >> source & 1))
      return fail("thread {0} shuffles from thread {1}, which takes no part",
                  getThread(lane), getThread(source));
    results[0][lane] = read(instruction, 1)[source];
    results[1][lane] = inRange.has_value();
  }
  for (auto [slot, value] : llvm::zip(instruction.results, results))
    write(slot, value);
  return Step::Done;
}

BlockRunner::Step BlockRunner::executeElect(const Instruction &instruction) {
  if (Step step = gatherMembers(instruction); step != Step::Done)
    return step;
  Register isElected = {};
  for (unsigned lane : Lanes{lanes})
    isElected[*Lanes{LaneMask(lanes & read(instruction, 0)[lane])}] = 1;
  write(instruction.results[0], isElected);
  return Step::Done;
}

static std::array<double, 256> tabulate(const llvm::fltSemantics &format) {
  std::array<double, 256> values;
  for (auto [bits, value] : llvm::enumerate(values))
    value = llvm::APFloat(format, llvm::APInt(8, bits)).convertToDouble();
  return values;
}

double sim::decodeInput(uint64_t bits, Mma::Input input, unsigned width) {
  switch (input) {
  case Mma::Input::F16:
  case Mma::Input::BF16:
    return decodeFloat(bits, {16, input == Mma::Input::BF16});
  case Mma::Input::TF32:
    // The hardware ignores the digits that tf32 lacks.
    return decodeFloat(bits & ~uint64_t(0x1fff), {32});
  case Mma::Input::E4M3: {
    static const auto values = tabulate(llvm::APFloat::Float8E4M3FN());
    return values[bits];
  }
  case Mma::Input::E5M2: {
    static const auto values = tabulate(llvm::APFloat::Float8E5M2());
    return values[bits];
  }
  case Mma::Input::Signed:
    return llvm::SignExtend64(bits, width);
  case Mma::Input::Unsigned:
    return bits;
  }
  llvm_unreachable("unknown input");
}

/// Lane 4g + t holds parts of rows g and g + 8 of A, C and D, and of column g
/// of B. Along K the four values of t take turns, a 32-bit word each; along N
/// they have two elements each.
///
/// Products are summed as doubles and rounded once. That is exact for integers,
/// and for floats one of the results that PTX allows.
BlockRunner::Step BlockRunner::executeMma(const Instruction &instruction) {
  if (lanes != kAllLanes)
    return Step::Blocked;
  constexpr unsigned kMaxK = 32;
  const Mma &mma = launch.program.mmas[instruction.immediate];
  unsigned width = mma.inputBits, perWord = 32 / width;
  unsigned numTurns = mma.k / (4 * perWord);

  double a[16][kMaxK], b[8][kMaxK];
  auto unpack = [&](unsigned operand, Mma::Input input, double (*rows)[kMaxK],
                    unsigned turn) {
    const Register &words = read(instruction, operand);
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      for (unsigned index = 0; index < perWord; ++index)
        rows[lane / 4][(turn * 4 + lane % 4) * perWord + index] = decodeInput(
            words[lane] >> index * width & llvm::maxUIntN(width), input, width);
  };
  for (unsigned turn = 0; turn < numTurns; ++turn) {
    unpack(2 * turn, mma.a, a, turn);
    unpack(2 * turn + 1, mma.a, a + 8, turn);
    unpack(2 * numTurns + turn, mma.b, b, turn);
  }

  bool isInteger = mma.isInteger();
  for (auto [index, slot] : llvm::enumerate(instruction.results)) {
    const Register &c = read(instruction, 3 * numTurns + index);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const double *row = a[lane / 4 + index / 2 * 8];
      const double *column = b[lane % 4 * 2 + index % 2];
      double sum = isInteger ? int32_t(c[lane])
                             : decodeFloat(c[lane], instruction.source);
      for (unsigned k = 0; k < mma.k; ++k)
        sum += row[k] * column[k];
      if (mma.saturates)
        sum = std::clamp<double>(sum, INT32_MIN, INT32_MAX);
      warp->registers[slot][lane] = isInteger
                                        ? uint32_t(int64_t(sum))
                                        : encodeFloat(sum, instruction.result);
    }
  }
  return Step::Done;
}
