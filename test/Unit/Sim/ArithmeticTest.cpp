//===- ArithmeticTest.cpp - Lane functions against APInt and APFloat ------===//

#include "Arithmetic.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"

#include <gtest/gtest.h>
#include <random>

using namespace tile;
using namespace tile::sim;
using llvm::APFloat;
using llvm::APInt;

static constexpr auto kNearest = APFloat::rmNearestTiesToEven;
static constexpr ScalarType kFloatTypes[] = {{16}, {16, true}, {32}, {64}};

static const llvm::fltSemantics &getSemantics(ScalarType type) {
  return type.isBFloat      ? APFloat::BFloat()
         : type.width == 16 ? APFloat::IEEEhalf()
         : type.width == 32 ? APFloat::IEEEsingle()
                            : APFloat::IEEEdouble();
}

static APFloat toFloat(const APInt &bits, ScalarType type) {
  return APFloat(getSemantics(type), bits);
}

static APInt toBits(const APFloat &value, ScalarType type) {
  return value.isNaN() ? APInt(type.width, encodeFloat(NAN, type))
                       : value.bitcastToAPInt();
}

/// Random bits, often with long runs, which make ties, extremes and zeros.
static uint64_t getRandomBits(std::mt19937_64 &random, unsigned width) {
  uint64_t bits = random();
  for (unsigned runs = random() % 4; runs > 0; --runs) {
    uint64_t run = ~uint64_t(0) >> random() % 64 << random() % width;
    bits = random() % 2 ? bits | run : bits & ~run;
  }
  return bits & llvm::maxUIntN(width);
}

using Reference = function_ref<APInt(APInt a, APInt b, APInt c)>;

static void compare(StringRef name, ScalarType source, ScalarType type,
                    Reference reference) {
  LaneFunction function = findIntegerFunction(name);
  if (!function)
    function = findFloatFunction(name);
  ASSERT_TRUE(function) << name.str();
  std::mt19937_64 random(1);
  for (unsigned round = 0; round < 200; ++round) {
    Register a, b, c, result;
    for (Register *operand : {&a, &b, &c})
      for (uint64_t &bits : *operand)
        bits = getRandomBits(random, source.width);
    function(result, {a, b, c, source, type});
    for (auto [x, y, z, actual] : llvm::zip(a, b, c, result))
      ASSERT_EQ(actual, reference({source.width, x}, {source.width, y},
                                  {source.width, z})
                            .getZExtValue())
          << formatv("{0} of {1} bits: {2:x}, {3:x}, {4:x}", name,
                     unsigned(source.width), x, y, z)
                 .str();
  }
}

TEST(Arithmetic, IntegersAgreeWithAPInt) {
  using namespace llvm::APIntOps;
  for (uint8_t width : {1, 4, 8, 16, 32, 64}) {
    APInt ones = APInt::getAllOnes(width);
    bool flag = false;
#define CHECK(name, ...)                                                       \
  compare("llvm." name, {width}, {width},                                      \
          [&](APInt a, APInt b, APInt c) { return APInt(__VA_ARGS__); })
    CHECK("add", a + b);
    CHECK("sub", a - b);
    CHECK("mul", a * b);
    CHECK("and", a & b);
    CHECK("or", a | b);
    CHECK("xor", a ^ b);
    CHECK("udiv", b.isZero() ? ones : a.udiv(b));
    CHECK("sdiv", b.isZero() ? ones : a.sdiv(b));
    CHECK("urem", b.isZero() ? ones : a.urem(b));
    CHECK("srem", b.isZero() ? ones : a.srem(b));
    CHECK("shl", a.shl(b));
    CHECK("lshr", a.lshr(b));
    CHECK("ashr", a.ashr(b));
    CHECK("select", a.isZero() ? c : b);
    CHECK("icmp.eq", 1, a == b);
    CHECK("icmp.ne", 1, a != b);
    CHECK("icmp.ult", 1, a.ult(b));
    CHECK("icmp.ule", 1, a.ule(b));
    CHECK("icmp.ugt", 1, a.ugt(b));
    CHECK("icmp.uge", 1, a.uge(b));
    CHECK("icmp.slt", 1, a.slt(b));
    CHECK("icmp.sle", 1, a.sle(b));
    CHECK("icmp.sgt", 1, a.sgt(b));
    CHECK("icmp.sge", 1, a.sge(b));
    CHECK("intr.umin", umin(a, b));
    CHECK("intr.umax", umax(a, b));
    CHECK("intr.smin", smin(a, b));
    CHECK("intr.smax", smax(a, b));
    CHECK("intr.abs", a.abs());
    CHECK("intr.ctpop", 8, a.popcount());
    CHECK("intr.ctlz", 8, a.countl_zero());
    CHECK("intr.cttz", 8, a.countr_zero());
    CHECK("intr.fshl", fshl(a, b, c));
    CHECK("intr.fshr", fshr(a, b, c));
    CHECK("intr.uadd.with.overflow", 1, ((void)a.uadd_ov(b, flag), flag));
    CHECK("intr.usub.with.overflow", 1, ((void)a.usub_ov(b, flag), flag));
    CHECK("intr.umul.with.overflow", 1, ((void)a.umul_ov(b, flag), flag));
    CHECK("intr.sadd.with.overflow", 1, ((void)a.sadd_ov(b, flag), flag));
    CHECK("intr.ssub.with.overflow", 1, ((void)a.ssub_ov(b, flag), flag));
    CHECK("intr.smul.with.overflow", 1, ((void)a.smul_ov(b, flag), flag));
#undef CHECK
  }
}

TEST(Arithmetic, FloatsAgreeWithAPFloat) {
  for (ScalarType type : kFloatTypes) {
#define CHECK(name, ...)                                                       \
  compare("llvm." name, type, type, [&](APInt x, APInt y, APInt z) {           \
    APFloat a = toFloat(x, type), b = toFloat(y, type), c = toFloat(z, type);  \
    __VA_ARGS__;                                                               \
    return toBits(a, type);                                                    \
  })
    CHECK("fadd", a = a + b);
    CHECK("fsub", a = a - b);
    CHECK("fmul", a = a * b);
    CHECK("fdiv", a = a / b);
    CHECK("intr.fma", a.fusedMultiplyAdd(b, c, kNearest));
    CHECK("intr.floor", a.roundToIntegral(APFloat::rmTowardNegative));
    CHECK("intr.ceil", a.roundToIntegral(APFloat::rmTowardPositive));
    CHECK("intr.trunc", a.roundToIntegral(APFloat::rmTowardZero));
    CHECK("intr.round", a.roundToIntegral(APFloat::rmNearestTiesToAway));
    CHECK("intr.roundeven", a.roundToIntegral(kNearest));
    CHECK("intr.minnum", a = minimumnum(a, b));
    CHECK("intr.maxnum", a = maximumnum(a, b));
    CHECK("intr.minimum", a = minimum(a, b));
    CHECK("intr.maximum", a = maximum(a, b));
#undef CHECK
  }
}

TEST(Arithmetic, FloatComparisonsAgreeWithAPFloat) {
  // The bits of an index say: equal, greater, less, unordered.
  StringRef predicates[] = {"_false", "oeq", "ogt", "oge",  "olt", "ole",
                            "one",    "ord", "uno", "ueq",  "ugt", "uge",
                            "ult",    "ule", "une", "_true"};
  for (ScalarType type : kFloatTypes)
    for (auto [truths, predicate] : llvm::enumerate(predicates))
      compare(("llvm.fcmp." + predicate).str(), type, {1},
              [&](APInt x, APInt y, APInt) {
                APFloat a = toFloat(x, type), b = toFloat(y, type);
                unsigned bit = a == b ? 0 : a > b ? 1 : a < b ? 2 : 3;
                return APInt(1, truths >> bit & 1);
              });
}

TEST(Arithmetic, ConversionsRoundOnceAndSaturate) {
  for (ScalarType real : kFloatTypes) {
    for (ScalarType other : kFloatTypes)
      compare("llvm.fptrunc", real, other, [&](APInt bits, APInt, APInt) {
        APFloat value = toFloat(bits, real);
        bool isInexact = false;
        value.convert(getSemantics(other), kNearest, &isInexact);
        return toBits(value, other);
      });
    for (uint8_t width : {1, 8, 32, 64}) {
      for (bool isSigned : {false, true}) {
        compare(isSigned ? "llvm.sitofp" : "llvm.uitofp", {width}, real,
                [&](APInt bits, APInt, APInt) {
                  APFloat value(getSemantics(real));
                  value.convertFromAPInt(bits, isSigned, kNearest);
                  return toBits(value, real);
                });
        compare(isSigned ? "llvm.fptosi" : "llvm.fptoui", real, {width},
                [&](APInt bits, APInt, APInt) -> APInt {
                  llvm::APSInt value(width, !isSigned);
                  bool isExact = false;
                  toFloat(bits, real)
                      .convertToInteger(value, APFloat::rmTowardZero, &isExact);
                  return value;
                });
      }
    }
  }
}

TEST(Arithmetic, EveryNarrowFloatSurvivesDecoding) {
  for (ScalarType type : {ScalarType{16}, ScalarType{16, true}})
    for (uint64_t bits = 0; bits < 1 << 16; ++bits)
      ASSERT_EQ(encodeFloat(decodeFloat(bits, type), type),
                toBits(toFloat({16, bits}, type), type).getZExtValue());
}
