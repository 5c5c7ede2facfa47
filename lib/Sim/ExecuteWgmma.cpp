//===- ExecuteWgmma.cpp - What a wgmma reads and computes -----------------===//
//
// A descriptor gives a start, a swizzle of S bytes and two strides, the leading
// one L and the other one T. Operands are made of *core matrices*: eight runs
// of 16 bytes, which lie S bytes apart, or 16 without a swizzle. The cores lie:
//
//   The runs go along   Swizzle   Next core along M or N     Along K
//   K                   none      T                          L
//   K                   S         T                          16
//   M or N              none      T                          L
//   M or N              S         16 within S bytes, then L  T
//
// The swizzle then acts on the whole address, as it does for TMA.
//
//===----------------------------------------------------------------------===//

#include "BlockRunner.h"

using namespace tile;
using namespace tile::sim;

static constexpr unsigned kRunBytes = 16, kRunsPerCore = 8;
static constexpr unsigned kRowsOfA = 64, kRowsPerWarp = 16;
static constexpr unsigned kMaxN = 256, kMaxK = 32;

namespace {
struct Descriptor {
  explicit Descriptor(uint64_t bits)
      : start(getBytes(bits)), leading(getBytes(bits >> 16)),
        stride(getBytes(bits >> 32)),
        swizzleBytes(bits >> 62 ? 256 >> (bits >> 62) : 0) {}

  /// The bits of the fields above. The rest is reserved, or the base offset.
  static constexpr uint64_t kModelledBits = 0xc000'3fff'3fff'3fff;

  /// The address of a run of the core that is number `core` along M or N, and
  /// number `half` along K.
  uint32_t locate(unsigned core, unsigned half, unsigned run,
                  bool isTransposed) const {
    if (swizzleBytes == 0)
      return start + core * stride + half * leading + run * kRunBytes;
    unsigned perSpan = swizzleBytes / kRunBytes;
    uint32_t offset = isTransposed
                          ? core % perSpan * kRunBytes +
                                core / perSpan * leading + half * stride
                          : core * stride + half * kRunBytes;
    return swizzle(start + offset + run * swizzleBytes, swizzleBytes);
  }

  static uint32_t getBytes(uint64_t field) { return (field & 0x3fff) << 4; }

  uint32_t start, leading, stride, swizzleBytes;
};
} // namespace

/// PTX does not say which warp fetches what, so each is taken to read all of
/// both operands. The lanes take turns, for all must be entitled to.
bool BlockRunner::readOperand(uint64_t bits, bool isTransposed, Time time,
                              MutableArrayRef<OperandRow> rows) {
  if (bits & ~Descriptor::kModelledBits) {
    fail("illegal wgmma descriptor: {0:x} of warp {1} has reserved bits or a "
         "base offset",
         bits, getWarpIndex());
    return false;
  }
  Descriptor descriptor(bits);
  for (unsigned index = 0; index < 2 * rows.size(); ++index) {
    unsigned run = index % kRunsPerCore, half = index / kRunsPerCore % 2;
    unsigned core = index / kRunsPerCore / 2;
    uint32_t address = descriptor.locate(core, half, run, isTransposed);
    const std::byte *bytes = memory.accessShared({{time, index % kWarpSize},
                                                  mapShared(address, rank),
                                                  kRunBytes,
                                                  kRunBytes,
                                                  /*isWrite=*/false},
                                                 nullptr);
    if (!bytes)
      return false;
    OperandRow *coreRows = &rows[core * kRunsPerCore];
    if (!isTransposed) {
      std::memcpy(&coreRows[run][half * kRunBytes], bytes, kRunBytes);
      continue;
    }
    // Only elements of two bytes can be transposed.
    for (unsigned row = 0; row < kRunsPerCore; ++row)
      std::memcpy(&coreRows[row][half * kRunBytes + 2 * run], bytes + 2 * row,
                  2);
  }
  return true;
}

static double getElement(const OperandRow &row, unsigned k, Mma::Input input,
                         unsigned width) {
  uint32_t word;
  std::memcpy(&word, &row[k * width / 32 * sizeof(word)], sizeof(word));
  return decodeInput(word >> k * width % 32 & llvm::maxUIntN(width), input,
                     width);
}

/// Warp w of a warpgroup has rows 16w to 16w + 15, in the fragments of
/// `mma.sync`: one of A, and one of D for every eight columns. It sums as that
/// does too.
BlockRunner::Step BlockRunner::executeWgmma(const Instruction &instruction) {
  const Wgmma &wgmma = launch.program.wgmmas[instruction.immediate];
  unsigned operandB = wgmma.getNumOperandsOfA();
  Time time = addEvent(Timing::AsyncProxy);

  std::array<OperandRow, kRowsOfA> allOfA;
  std::array<OperandRow, kMaxN> b;
  OperandRow *a = &allOfA[getWarpIndex() % kWarpsPerWarpgroup * kRowsPerWarp];
  if (wgmma.hasRegisterA) {
    for (unsigned index = 0; index < operandB; ++index)
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        std::memcpy(
            &a[lane / 4 + index % 2 * 8][index / 2 * kRunBytes + lane % 4 * 4],
            &read(instruction, index)[lane], 4);
  } else if (!readOperand(read(instruction, 0).front(), wgmma.transposesA, time,
                          allOfA)) {
    return Step::Failed;
  }
  if (!readOperand(read(instruction, operandB).front(), wgmma.transposesB, time,
                   MutableArrayRef(b).take_front(wgmma.n)))
    return Step::Failed;

  // Eight columns at a time: a fragment of D, and loops that vectorise.
  double left[kRowsPerWarp][kMaxK], right[kMaxK][8];
  for (unsigned row = 0; row < kRowsPerWarp; ++row)
    for (unsigned k = 0; k < wgmma.k; ++k)
      left[row][k] = (wgmma.negates ? -1 : 1) *
                     getElement(a[row], k, wgmma.a, wgmma.inputBits);
  ArrayRef<Slot> c = ArrayRef(instruction.operands).drop_front(operandB + 1);
  bool isInteger = wgmma.isInteger();
  for (unsigned first = 0; first < wgmma.n; first += 8) {
    for (unsigned column = 0; column < 8; ++column)
      for (unsigned k = 0; k < wgmma.k; ++k)
        right[k][column] =
            getElement(b[first + column], k, wgmma.b, wgmma.inputBits);
    for (unsigned row = 0; row < kRowsPerWarp; ++row) {
      double sums[8] = {};
      for (unsigned k = 0; k < wgmma.k; ++k)
        for (unsigned column = 0; column < 8; ++column)
          sums[column] += left[row][k] * right[k][column];
      for (unsigned column = 0; column < 8; ++column) {
        unsigned index = first / 2 + row / 8 * 2 + column % 2;
        unsigned lane = row % 8 * 4 + column / 2;
        auto bits = uint32_t(wgmma.readsC ? read(c[index])[lane] : 0);
        double sum = sums[column] + (isInteger ? double(int32_t(bits))
                                               : std::bit_cast<float>(bits));
        if (wgmma.saturates)
          sum = std::clamp<double>(sum, INT32_MIN, INT32_MAX);
        warp->registers[instruction.results[index]][lane] =
            isInteger ? uint32_t(int64_t(sum)) : encodeFloat(sum, {32});
      }
    }
  }

  WgmmaState &state = warp->wgmmas;
  for (Slot slot : c)
    if (!(slot & kConstantSlot) &&
        state.isInFlight(state.histories[slot].wgmma))
      state.histories[slot].successor = time;
  for (Slot slot : instruction.results)
    state.histories[slot] = {.wgmma = time};
  state.inFlight.push_back({time, state.numCommitted});
  return Step::Done;
}
