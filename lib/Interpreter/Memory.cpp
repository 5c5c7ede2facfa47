//===- Memory.cpp - Reading and writing arrays and buffers ----------------===//

#include "Memory.h"

#include "tile/Dialect/Tile/IR/Layouts.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Endian.h"

#include <cmath>

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Memory::Memory(void *data, Type elementType)
    : data(static_cast<uint8_t *>(data)), format(elementType),
      storageBits(getStorageBits(elementType)) {}

Memory::Memory(AllocOp allocation)
    : allocation(allocation), ownStorage(allocation.getType().getNumElements()),
      written(ownStorage.size()),
      data(reinterpret_cast<uint8_t *>(ownStorage.data())),
      format(allocation.getType()), storageBits(64) {}

uint64_t Memory::get(int64_t position) const {
  using namespace llvm::support::endian;
  int64_t bit = position * storageBits;
  const uint8_t *bytes = data + (bit >> 3);
  return format.truncate(storageBits == 64   ? read64le(bytes)
                         : storageBits == 32 ? read32le(bytes)
                         : storageBits == 16 ? read16le(bytes)
                                             : *bytes >> (bit & 7));
}

float Memory::getError(int64_t position) const {
  auto page = errorPages.find(position >> kPageBits);
  return page == errorPages.end()
             ? 0
             : page->second[position & ((1 << kPageBits) - 1)];
}

void Memory::set(int64_t position, uint64_t bits, float error) {
  using namespace llvm::support::endian;
  int64_t bit = position * storageBits;
  uint8_t *bytes = data + (bit >> 3);
  if (storageBits == 64) {
    write64le(bytes, bits);
  } else if (storageBits == 32) {
    write32le(bytes, bits);
  } else if (storageBits == 16) {
    write16le(bytes, bits);
  } else {
    unsigned mask = ((1u << storageBits) - 1) << (bit & 7);
    *bytes = (*bytes & ~mask) | bits << (bit & 7);
  }
  if (allocation)
    written.set(position);
  if (error != 0 || (hasErrors() && getError(position) != 0)) {
    std::vector<float> &page = errorPages[position >> kPageBits];
    page.resize(1 << kPageBits);
    page[position & ((1 << kPageBits) - 1)] = error;
  }
}

void Memory::add(int64_t position, uint64_t bits, float error,
                 bool tracksErrors) {
  error += getError(position);
  if (!format.isFloat())
    return set(position, format.truncate(get(position) + bits), error);
  double before = format.toDouble(get(position)), term = format.toDouble(bits);
  if (tracksErrors) {
    auto &sum = sums.try_emplace(position, 0, std::abs(before)).first->second;
    auto getBound = [&] {
      return sum.first > 1 ? sum.first * format.getUlp(sum.second) : 0;
    };
    double previous = getBound();
    sum = {sum.first + 1, sum.second + std::abs(term)};
    error += getBound() - previous;
    // A GPU may flush subnormals.
    for (double value : {before, term, before + term})
      if (format.getWidth() == 32 &&
          std::fpclassify(float(value)) == FP_SUBNORMAL)
        error += std::numeric_limits<float>::min();
  }
  set(position, format.fromDouble(before + term),
      std::isnan(error) ? INFINITY : error);
}

void Memory::combine(int64_t position, StringRef reduction, uint64_t bits,
                     float error) {
  uint64_t old = get(position);
  error = std::max(error, getError(position));
  if (format.isFloat()) {
    llvm::APFloat a = format.toAPFloat(old), b = format.toAPFloat(bits);
    llvm::APFloat result =
        reduction == "min" ? minimumnum(a, b) : maximumnum(a, b);
    return set(position, result.bitcastToAPInt().getZExtValue(), error);
  }
  bool isLess = format.toSigned(bits) < format.toSigned(old);
  set(position,
      llvm::StringSwitch<uint64_t>(reduction)
          .Case("min", isLess ? bits : old)
          .Case("max", isLess ? old : bits)
          .Case("umin", std::min(old, bits))
          .Case("umax", std::max(old, bits))
          .Case("and", old & bits)
          .Case("or", old | bits)
          .Default(old ^ bits),
      error);
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

Access::Access(std::shared_ptr<Memory> target, Window elements, bool isWrite)
    : memory(std::move(target)), window(std::move(elements)), isWrite(isWrite) {
  if (auto bounds = window.getBounds()) {
    begin = memory->getAddress(bounds->first);
    end = memory->getAddress(bounds->second + 1);
  }
}

void Access::read(Tile &tile) const {
  bool hasErrors = memory->hasErrors() || !tile.errors.empty();
  window.forEach([&](int64_t element, int64_t position) {
    tile.bits[element] = memory->get(position);
    if (hasErrors)
      tile.setError(element, memory->getError(position));
  });
}

void Access::write(const Tile &tile) const {
  window.forEach([&](int64_t element, int64_t position) {
    memory->set(position, tile.bits[element], tile.getError(element));
  });
}

std::optional<int64_t> Access::findRepeat() const {
  llvm::DenseSet<int64_t> seen;
  std::optional<int64_t> found;
  window.forEach([&](int64_t element, int64_t position) {
    if (!found && !seen.insert(position).second)
      found = element;
  });
  return found;
}

std::optional<int64_t> Access::findOverlap(const Access &other) const {
  if (end <= other.begin || other.end <= begin)
    return std::nullopt;
  // Overlapping arguments may differ in their types.
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  other.window.forEach([&](int64_t, int64_t position) {
    ranges.emplace_back(other.memory->getAddress(position),
                        other.memory->getAddress(position + 1));
  });
  llvm::sort(ranges);
  std::optional<int64_t> found;
  window.forEach([&](int64_t element, int64_t position) {
    auto next = llvm::partition_point(ranges, [&](auto range) {
      return range.second <= memory->getAddress(position);
    });
    if (!found && next != ranges.end() &&
        next->first < memory->getAddress(position + 1))
      found = element;
  });
  return found;
}

std::string Access::describe(int64_t element) const {
  return formatv("element {0} of the {1}", window.describe(element),
                 memory->getAllocation() ? "buffer" : "memref");
}
