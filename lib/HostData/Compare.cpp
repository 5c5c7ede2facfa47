//===- Compare.cpp - Where two arrays differ ------------------------------===//

#include "tile/HostData/Values.h"
#include "llvm/ADT/APFloat.h"

#include <cmath>

using namespace tile;
using Index = HostArray::Index;

static constexpr int64_t kMaxListed = 8;

static double toDouble(uint64_t bits, ElementType type) {
  return llvm::APFloat(*type.semantics, llvm::APInt(type.bitWidth, bits))
      .convertToDouble();
}

static std::string formatElement(uint64_t bits, ElementType type) {
  if (type.isFloat())
    return formatv(
        "{0} ({1:x})",
        llvm::format("%.*g", type.bitWidth > 32 ? 17 : 9, toDouble(bits, type)),
        bits);
  return std::to_string(llvm::SignExtend64(bits, type.getStorageBits()));
}

/// Of the finite elements.
static double getRootMeanSquare(const HostArray &array) {
  long double sum = 0;
  int64_t count = 0;
  array.forEachIndex([&](Index index) {
    long double value = toDouble(array.get(index), array.getType());
    if (std::isfinite(value)) {
      sum += value * value;
      ++count;
    }
  });
  return count ? std::sqrt(sum / count) : 0;
}

namespace {
/// The first few differences, and the box that holds them all.
struct Differences {
  void add(Index index, uint64_t expected, uint64_t actual, ElementType type) {
    if (count == 0)
      low = high = llvm::to_vector(index);
    for (auto [coordinate, lowest, highest] : llvm::zip(index, low, high)) {
      lowest = std::min(lowest, coordinate);
      highest = std::max(highest, coordinate);
    }
    if (count++ < kMaxListed)
      list +=
          formatv("\n  [{0}]: expected {1}, got {2}",
                  llvm::make_range(index.begin(), index.end()),
                  formatElement(expected, type), formatElement(actual, type));
  }

  int64_t count = 0;
  SmallVector<int64_t> low, high;
  std::string list;
};
} // namespace

Error tile::compareArrays(const HostArray &expected, const HostArray &actual,
                          double tolerance) {
  ElementType type = expected.getType();
  std::optional<double> scale;
  auto isClose = [&](double want, double got) {
    if (std::isnan(want) || std::isnan(got))
      return std::isnan(want) && std::isnan(got);
    if (tolerance == 0 || std::isinf(want))
      return false;
    if (!scale)
      scale = getRootMeanSquare(expected);
    return std::abs(got - want) <= tolerance * (std::abs(want) + *scale);
  };

  Differences differences;
  int64_t total = 0;
  expected.forEachIndex([&](Index index) {
    ++total;
    uint64_t want = expected.get(index), got = actual.get(index);
    if (want != got &&
        !(type.isFloat() && isClose(toDouble(want, type), toDouble(got, type))))
      differences.add(index, want, got, type);
  });
  if (differences.count == 0)
    return Error::success();
  return makeError("{0} of {1} elements differ, from [{2}] to [{3}]{4}{5}",
                   differences.count, total,
                   llvm::iterator_range(differences.low),
                   llvm::iterator_range(differences.high), differences.list,
                   differences.count > kMaxListed ? "\n  ..." : "");
}
