//===- Compare.cpp - Where two arrays differ ------------------------------===//

#include "tile/HostData/Values.h"
#include "llvm/ADT/APFloat.h"

#include <cmath>

using namespace tile;
using Index = HostArray::Index;

static constexpr int64_t kMaxListed = 8;

static double toDouble(uint64_t bits, ElementType type) {
  llvm::APFloat number(*type.semantics, llvm::APInt(type.bitWidth, bits));
  // The NaN of E8M0 would convert to an infinity.
  return number.isNaN() ? NAN : number.convertToDouble();
}

static std::string formatElement(uint64_t bits, ElementType type) {
  if (type.isFloat())
    return formatv(
        "{0} ({1:x})",
        llvm::format("%.*g", type.bitWidth > 32 ? 17 : 9, toDouble(bits, type)),
        bits);
  return std::to_string(llvm::SignExtend64(bits, type.getStorageBits()));
}

static std::string formatBound(float bound) {
  return bound == 0 ? ""
                    : formatv(" within {0}", llvm::format("%.3g", bound)).str();
}

static bool isClose(uint64_t expected, uint64_t actual, float bound,
                    ElementType type) {
  if (expected == actual || std::isinf(bound))
    return true;
  if (!type.isFloat()) {
    int64_t want = llvm::SignExtend64(expected, type.bitWidth);
    int64_t got = llvm::SignExtend64(actual, type.bitWidth);
    return bound > 0 && std::abs(static_cast<long double>(got) - want) <= bound;
  }
  double want = toDouble(expected, type), got = toDouble(actual, type);
  if (std::isnan(want) || std::isnan(got))
    return std::isnan(want) && std::isnan(got);
  return bound > 0 && std::abs(got - want) <= bound;
}

namespace {
/// The first few differences, and the box that holds them all.
struct Differences {
  void add(Index index, uint64_t expected, uint64_t actual, float bound,
           ElementType type) {
    if (count == 0)
      low = high = llvm::to_vector(index);
    for (auto [coordinate, lowest, highest] : llvm::zip(index, low, high)) {
      lowest = std::min(lowest, coordinate);
      highest = std::max(highest, coordinate);
    }
    if (count++ < kMaxListed)
      list += formatv("\n  [{0}]: expected {1}{2}, got {3}",
                      llvm::make_range(index.begin(), index.end()),
                      formatElement(expected, type), formatBound(bound),
                      formatElement(actual, type));
  }

  int64_t count = 0;
  SmallVector<int64_t> low, high;
  std::string list;
};
} // namespace

Error tile::compareArrays(const HostArray &expected, const HostArray &actual,
                          ArrayRef<float> bounds) {
  ElementType type = expected.getType();
  Differences differences;
  int64_t total = 0;
  expected.forEachIndex([&](Index index) {
    float bound = bounds.empty() ? 0 : bounds[total];
    ++total;
    uint64_t want = expected.get(index), got = actual.get(index);
    if (!isClose(want, got, bound, type))
      differences.add(index, want, got, bound, type);
  });
  if (differences.count == 0)
    return Error::success();
  return makeError("{0} of {1} elements differ, from [{2}] to [{3}]{4}{5}",
                   differences.count, total,
                   llvm::iterator_range(differences.low),
                   llvm::iterator_range(differences.high), differences.list,
                   differences.count > kMaxListed ? "\n  ..." : "");
}
