//===- GlobalMemory.h - The arrays that a launch can reach ------*- C++ -*-===//
//
// Kernels see made-up addresses, not the host's. An address's top bits say
// which array it was derived from, so a stray access cannot land in a
// neighbour, and its low bits, which the wavefront model reads, are the same in
// every run.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_GLOBALMEMORY_H
#define TILE_LIB_SIM_GLOBALMEMORY_H

#include "Program.h"
#include "tile/Runtime/Argument.h"
#include "tile/Runtime/Manifest.h"

#include <atomic>
#include <deque>
#include <mutex>

namespace tile::sim {

constexpr unsigned kBlockIndexBits = 29;

/// The first of the strongest accesses to some bytes by any block.
struct Claim {
  /// Bytes that a block both reads and adds to are as much its own as if it
  /// wrote them, so kinds combine by OR.
  enum Kind : uint64_t { None, Read, Atomic, Write };

  Kind kind : 2 = None;
  /// Whether several blocks have read the bytes, or added to them.
  uint64_t isCommon : 1 = 0;
  uint64_t thread : 10 = 0;
  uint64_t pc : kProgramCounterBits = 0;
  uint64_t block : kBlockIndexBits = 0;
};

/// Which block owns each granule of a range of host memory that a launch may
/// write. Blocks are unordered, so any sharing but among readers or among
/// atomics is a race. It takes memory only for the pages that are touched.
class Ownership {
public:
  Ownership(std::byte *begin, std::byte *end, unsigned granuleBits);

  /// Records `claim` for the granule that lies `bit` bits past `byte`, or
  /// returns one that it races with. Any host thread may call it.
  std::optional<Claim> stake(std::byte *byte, unsigned bit, Claim claim);

  /// Undoes every write, and forgets every claim.
  void rollBack();

private:
  static constexpr uintptr_t kPageBytes = 4096;

  struct Page {
    std::vector<std::atomic<Claim>> claims;
    std::array<std::byte, kPageBytes> original;
  };

  Page &getPage(uintptr_t address);

  uintptr_t begin, end;
  unsigned granuleBits;
  std::vector<std::atomic<Page *>> directory;
  std::mutex mutex;
  std::deque<Page> pages;
};

/// A memref argument or a constant.
class GlobalArray {
public:
  GlobalArray(std::string name, uint64_t address, const Argument &argument,
              unsigned elementBits, bool isWritable);

  /// Whether each of the bytes at `address` holds an element.
  bool contains(uint64_t address, unsigned bytes) const;
  /// Whether a bit of a byte that passed that test belongs to an element.
  bool containsBit(uint64_t address, unsigned bit) const;

  /// Names the element `bit` bits past `address`, or the one that would lie
  /// there.
  std::string describe(uint64_t address, unsigned bit = 0) const;
  std::string describeExtent() const;

  std::byte *getHost(uint64_t address) const {
    return data + int64_t(address - base);
  }
  bool isWritable() const { return writable; }

  /// Null if nothing can write the array's bytes.
  Ownership *getOwnership() const { return ownership; }

private:
  friend class GlobalMemory;

  /// A dimension that moves the address, with its stride made positive.
  struct Axis {
    unsigned dim;
    int64_t size, stride;
    /// The greatest offset that the axes with smaller strides add up to.
    int64_t innerReach;
  };

  bool locate(int64_t offset, unsigned axis,
              MutableArrayRef<int64_t> steps) const;
  int64_t getElementOffset(uint64_t address, unsigned bit = 0) const;

  std::string name;
  /// The aligned pointer, for the kernel and for the host.
  uint64_t base;
  std::byte *data;
  SmallVector<int64_t, 4> sizes, strides;
  int64_t elementBits;
  bool writable;

  /// The greatest stride comes first.
  SmallVector<Axis, 4> axes;
  int64_t lowestElement;
  int64_t beginByte = 0, endByte = 0;
  bool hasGaps = false;
  Ownership *ownership = nullptr;
};

class GlobalMemory {
public:
  /// Adds the arrays among `arguments`, and points those at their addresses.
  void addArguments(const Manifest &manifest,
                    MutableArrayRef<Argument> arguments);

  /// Adds a read-only array and returns its address.
  uint64_t addConstant(StringRef name, std::vector<std::byte> bytes);

  /// Gives an ownership to each array that is written or overlaps such a one.
  void trackOwnership(unsigned granuleBits);
  void rollBack();

  /// The array that `address` was derived from, or null.
  const GlobalArray *find(uint64_t address) const {
    uint64_t index = (address >> kArrayShift) - 1;
    return index < arrays.size() ? &arrays[index] : nullptr;
  }

private:
  static constexpr unsigned kArrayShift = 48;

  uint64_t add(std::string name, const Argument &argument, unsigned elementBits,
               bool isWritable, uint64_t misalignment);

  std::vector<GlobalArray> arrays;
  std::deque<std::vector<std::byte>> constants;
  std::deque<Ownership> ownerships;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_GLOBALMEMORY_H
