//===- Generate.cpp - Generated arrays ------------------------------------===//

#include "FloatBits.h"
#include "Random.h"
#include "tile/HostData/Values.h"

using namespace tile;
using llvm::APFloat;
using Index = HostArray::Index;

void tile::fillWithZeros(HostArray &array) {
  array.forEachIndex([&](Index index) { array.set(index, 0); });
}

void tile::fillWithIota(HostArray &array) {
  ElementType type = array.getType();
  uint64_t count = 0;
  array.forEachIndex([&](Index index) {
    if (!type.isFloat())
      return array.set(index, count++);
    unsigned precision = APFloat::semanticsPrecision(*type.semantics);
    array.set(index, toBits(count++ & llvm::maxUIntN(precision), type));
  });
}

void tile::fillWithRandom(HostArray &array, uint64_t seed) {
  Random random(seed);
  ElementType type = array.getType();
  if (!type.isFloat())
    return array.forEachIndex(
        [&](Index index) { array.set(index, random.next()); });
  // Positive floats are ordered as their bits are.
  uint64_t low = toBits(0.125, type), high = toBits(2, type);
  uint64_t isSigned = APFloat::semanticsHasSignedRepr(*type.semantics);
  array.forEachIndex([&](Index index) {
    uint64_t bits = random.next();
    array.set(index, (low + (bits >> 1) % (high - low)) |
                         (bits & isSigned) << (type.bitWidth - 1));
  });
}

void tile::fillWithSmall(HostArray &array, uint64_t seed) {
  Random random(seed);
  ElementType type = array.getType();
  bool isSigned =
      !type.isFloat() || APFloat::semanticsHasSignedRepr(*type.semantics);
  array.forEachIndex([&](Index index) {
    int64_t value = isSigned ? random.next() % 7 - 3 : random.next() % 2 + 1;
    array.set(index, type.isFloat() ? toBits(value, type) : value);
  });
}
