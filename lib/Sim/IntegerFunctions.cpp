//===- IntegerFunctions.cpp - Integer arithmetic --------------------------===//

#include "Arithmetic.h"

#include "llvm/ADT/StringMap.h"

#include <bit>

using namespace tile;
using namespace tile::sim;

namespace {
/// One lane's operands, unsigned and signed, and their width.
struct IntegerLane {
  uint64_t a, b, c;
  int64_t signedA, signedB;
  unsigned width;
};
} // namespace

template <typename Function>
static void mapIntegers(Register &result, const LaneOperands &operands) {
  unsigned width = operands.source.width;
  uint64_t mask = llvm::maxUIntN(operands.result.width);
  unsigned unused = 64 - width;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    uint64_t a = operands.a[lane], b = operands.b[lane];
    IntegerLane values{a,
                       b,
                       operands.c[lane],
                       int64_t(a << unused) >> unused,
                       int64_t(b << unused) >> unused,
                       width};
    result[lane] = uint64_t(Function()(values)) & mask;
  }
}

static uint64_t divideSigned(int64_t a, int64_t b) {
  if (b == 0)
    return -1;
  return b == -1 ? -uint64_t(a) : a / b;
}

static uint64_t remainderSigned(int64_t a, int64_t b) {
  if (b == 0)
    return -1;
  return b == -1 ? 0 : a % b;
}

static bool overflowsSigned(__int128 exact, unsigned width) {
  return exact < llvm::minIntN(width) || exact > llvm::maxIntN(width);
}

static bool overflowsUnsigned(unsigned __int128 exact, unsigned width) {
  return exact >> width;
}

/// The upper or lower half of `a:b` rotated by `c`.
static uint64_t shiftFunnel(const IntegerLane &x, bool isLeft) {
  unsigned __int128 both = (unsigned __int128)x.a << x.width | x.b;
  unsigned amount = x.c % x.width;
  return both >> (isLeft ? x.width - amount : amount);
}

/// `prmt` in its default mode: each nibble of `selector` picks a byte of
/// `high:low`, or with its top bit set that byte's sign.
static uint64_t permuteBytes(uint64_t low, uint64_t high, uint64_t selector) {
  uint64_t bytes = high << 32 | low, result = 0;
  for (unsigned index = 0; index < 4; ++index, selector >>= 4) {
    uint64_t byte = bytes >> (selector & 7) * 8 & 0xff;
    if (selector & 8)
      byte = byte & 0x80 ? 0xff : 0;
    result |= byte << index * 8;
  }
  return result;
}

LaneFunction sim::findIntegerFunction(StringRef name) {
  using Wide = __int128;
  using UnsignedWide = unsigned __int128;
#define LANES(...)                                                             \
  mapIntegers<decltype([](const IntegerLane &x) { return __VA_ARGS__; })>
  static const llvm::StringMap<LaneFunction> functions = {
      {"llvm.add", LANES(x.a + x.b)},
      {"llvm.sub", LANES(x.a - x.b)},
      {"llvm.mul", LANES(x.a * x.b)},
      {"llvm.udiv", LANES(x.b ? x.a / x.b : -1)},
      {"llvm.urem", LANES(x.b ? x.a % x.b : -1)},
      {"llvm.sdiv", LANES(divideSigned(x.signedA, x.signedB))},
      {"llvm.srem", LANES(remainderSigned(x.signedA, x.signedB))},
      {"llvm.and", LANES(x.a & x.b)},
      {"llvm.or", LANES(x.a | x.b)},
      {"llvm.xor", LANES(x.a ^ x.b)},
      {"llvm.shl", LANES(x.b < x.width ? x.a << x.b : 0)},
      {"llvm.lshr", LANES(x.b < x.width ? x.a >> x.b : 0)},
      {"llvm.ashr", LANES(x.signedA >> std::min<uint64_t>(x.b, 63))},
      {"llvm.trunc", LANES(x.a)},
      {"llvm.sext", LANES(x.signedA)},
      {"llvm.select", LANES(x.a ? x.b : x.c)},
      {"llvm.icmp.eq", LANES(x.a == x.b)},
      {"llvm.icmp.ne", LANES(x.a != x.b)},
      {"llvm.icmp.ult", LANES(x.a < x.b)},
      {"llvm.icmp.ule", LANES(x.a <= x.b)},
      {"llvm.icmp.ugt", LANES(x.a > x.b)},
      {"llvm.icmp.uge", LANES(x.a >= x.b)},
      {"llvm.icmp.slt", LANES(x.signedA < x.signedB)},
      {"llvm.icmp.sle", LANES(x.signedA <= x.signedB)},
      {"llvm.icmp.sgt", LANES(x.signedA > x.signedB)},
      {"llvm.icmp.sge", LANES(x.signedA >= x.signedB)},
      {"llvm.intr.umin", LANES(std::min(x.a, x.b))},
      {"llvm.intr.umax", LANES(std::max(x.a, x.b))},
      {"llvm.intr.smin", LANES(std::min(x.signedA, x.signedB))},
      {"llvm.intr.smax", LANES(std::max(x.signedA, x.signedB))},
      {"llvm.intr.abs", LANES(x.signedA < 0 ? -x.a : x.a)},
      {"llvm.intr.ctpop", LANES(std::popcount(x.a))},
      {"llvm.intr.ctlz", LANES(x.width - std::bit_width(x.a))},
      {"llvm.intr.cttz", LANES(x.a ? std::countr_zero(x.a) : x.width)},
      {"llvm.intr.fshl", LANES(shiftFunnel(x, /*isLeft=*/true))},
      {"llvm.intr.fshr", LANES(shiftFunnel(x, /*isLeft=*/false))},

      // Of an op with an overflow flag, the flag.
      {"llvm.intr.uadd.with.overflow",
       LANES(overflowsUnsigned(UnsignedWide(x.a) + x.b, x.width))},
      {"llvm.intr.usub.with.overflow", LANES(x.a < x.b)},
      {"llvm.intr.umul.with.overflow",
       LANES(overflowsUnsigned(UnsignedWide(x.a) * x.b, x.width))},
      {"llvm.intr.sadd.with.overflow",
       LANES(overflowsSigned(Wide(x.signedA) + x.signedB, x.width))},
      {"llvm.intr.ssub.with.overflow",
       LANES(overflowsSigned(Wide(x.signedA) - x.signedB, x.width))},
      {"llvm.intr.smul.with.overflow",
       LANES(overflowsSigned(Wide(x.signedA) * x.signedB, x.width))},

      // Float ops that work on the bits.
      {"llvm.fneg", LANES(x.a ^ uint64_t(1) << (x.width - 1))},
      {"llvm.intr.fabs", LANES(x.a & llvm::maxIntN(x.width))},
      {"llvm.intr.copysign",
       LANES(x.b ^ ((x.a ^ x.b) & llvm::maxIntN(x.width)))},

      // Only the table 0x6a is decoded.
      {"lop3.b32", LANES((x.a & x.b) ^ x.c)},
      {"mov.b32", LANES(x.a)},
      {"prmt.b32", LANES(permuteBytes(x.a, x.b, x.c))},

      // The decoder's own.
      {"scale-add", LANES(x.signedA * x.b + x.c)},
      {"shift-or", LANES(x.a << x.b | x.c)},
      {"multiply-high", LANES(UnsignedWide(x.a) * x.b >> 64)},
  };
#undef LANES
  return functions.lookup(name);
}
