//===- Wavefronts.cpp - What a warp's memory access costs -----------------===//

#include "tile/Hardware/Wavefronts.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace tile;

namespace {

/// A set with room for one key a lane, which numbers keys as they come.
template <typename Key>
class LaneSet {
public:
  /// The number of distinct keys that came before `key`.
  unsigned insert(const Key &key) {
    // Neighbouring lanes tend to agree, so the search starts at the end.
    for (unsigned index = count; index-- > 0;)
      if (keys[index] == key)
        return index;
    keys[count] = key;
    return count++;
  }
  unsigned size() const { return count; }
  const Key &operator[](unsigned index) const { return keys[index]; }

private:
  std::array<Key, kWarpSize> keys;
  unsigned count = 0;
};

/// Where a group of `cp.async.cg` lanes reads and writes, in sectors or lines.
struct Route {
  uint64_t global;
  uint64_t shared;
  /// Whether the 16-byte halves of a sector change places on the way.
  bool swapsHalves;
  /// A mask of the halves of the global sector that are read.
  unsigned halves;

  bool operator==(const Route &other) const = default;
};

} // namespace

constexpr unsigned kNumTagBanks = 4;
constexpr unsigned kSectorsPerLine = kLineBytes / kSectorBytes;

template <typename Visit>
static void forEachLane(LaneMask lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1)
    visit(unsigned(llvm::countr_zero(lanes)));
}

/// Calls `visit` with the members of `lanes` in each phase that has any.
template <typename Visit>
static void forEachPhase(LaneMask lanes, unsigned lanesPerPhase, Visit visit) {
  LaneMask firstPhase = kAllLanes >> (kWarpSize - lanesPerPhase);
  for (unsigned first = 0; first < kWarpSize; first += lanesPerPhase)
    if (LaneMask phase = lanes & (firstPhase << first))
      visit(phase);
}

static unsigned getBank(uint64_t address) {
  return address / kBankBytes % kNumBanks;
}

/// The most distinct words that `phase` needs from one bank. Accesses are
/// aligned, so two of them share all their banks or none, and the first word
/// stands for the rest.
static unsigned countBankPasses(const WarpAccess &access, LaneMask phase) {
  std::array<LaneMask, kNumBanks> owners = {};
  unsigned passes = 1;
  forEachLane(phase, [&](unsigned lane) {
    uint64_t word = access.shared[lane] / kBankBytes;
    LaneMask &inBank = owners[word % kNumBanks];
    unsigned numWords = 1;
    for (LaneMask rest = inBank; rest; rest &= rest - 1, ++numWords)
      if (access.shared[llvm::countr_zero(rest)] / kBankBytes == word)
        return;
    inBank |= LaneMask(1) << lane;
    passes = std::max(passes, numWords);
  });
  return passes;
}

/// The wavefronts of one phase of a `cp.async.ca`: a lane goes after every
/// lower lane that has its place in a line, on either side.
static unsigned countCopyPasses(const WarpAccess &access, LaneMask phase) {
  std::array<uint8_t, kNumBanks> lastGlobal = {}, lastShared = {};
  uint8_t passes = 0;
  forEachLane(phase, [&](unsigned lane) {
    uint8_t &global = lastGlobal[getBank(access.global[lane])];
    uint8_t &shared = lastShared[getBank(access.shared[lane])];
    global = shared = std::max(global, shared) + 1;
    passes = std::max(passes, global);
  });
  return passes;
}

static unsigned countCachedCopy(const WarpAccess &access,
                                unsigned lanesPerPhase) {
  std::array<LaneSet<uint64_t>, kNumTagBanks> lines;
  std::array<LaneMask, kWarpSize> tagPasses = {};
  forEachLane(access.activeLanes, [&](unsigned lane) {
    uint64_t address = access.global[lane];
    unsigned pass = lines[getTagBank(address)].insert(address / kLineBytes);
    tagPasses[pass] |= LaneMask(1) << lane;
  });

  unsigned count = 0;
  for (unsigned pass = 0; pass < kWarpSize && tagPasses[pass]; ++pass)
    forEachPhase(tagPasses[pass], lanesPerPhase, [&](LaneMask phase) {
      count += countCopyPasses(access, phase);
    });
  return count;
}

static unsigned estimateUncachedCopy(const WarpAccess &access) {
  auto getHalf = [](uint64_t address) { return address % kSectorBytes / 16; };
  LaneSet<Route> sectors;
  std::array<unsigned, kWarpSize> halves = {};
  forEachLane(access.activeLanes, [&](unsigned lane) {
    uint64_t global = access.global[lane], shared = access.shared[lane];
    halves[sectors.insert({global / kSectorBytes, shared / kSectorBytes,
                           getHalf(global) != getHalf(shared), 0})] |=
        1u << getHalf(global);
  });

  // Sectors of one pair of lines travel together if one XOR or one rotation
  // takes each to its place.
  LaneSet<Route> lines;
  std::array<unsigned, kWarpSize> xors = {}, rotations = {};
  for (unsigned index = 0; index < sectors.size(); ++index) {
    const Route &sector = sectors[index];
    unsigned line = lines.insert({sector.global / kSectorsPerLine,
                                  sector.shared / kSectorsPerLine,
                                  sector.swapsHalves, halves[index]});
    xors[line] |= 1u << (sector.global ^ sector.shared) % kSectorsPerLine;
    rotations[line] |= 1u << (sector.global - sector.shared) % kSectorsPerLine;
  }

  unsigned count = 0;
  for (unsigned line = 0; line < lines.size(); ++line)
    count +=
        std::min(llvm::popcount(xors[line]), llvm::popcount(rotations[line]));
  return count;
}

/// Whether no active lane differs in its address from lane `lane ^ distance`.
static bool isPaired(const WarpAccess &access, unsigned distance) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    unsigned other = lane ^ distance;
    if (access.shared[lane] != access.shared[other] &&
        (access.activeLanes >> lane & access.activeLanes >> other & 1))
      return false;
  }
  return true;
}

StringRef tile::getMnemonic(SharedInstruction instruction) {
  switch (instruction) {
  case SharedInstruction::Load:
    return "ld.shared";
  case SharedInstruction::Store:
    return "st.shared";
  case SharedInstruction::LoadMatrix:
    return "ldmatrix";
  case SharedInstruction::StoreMatrix:
    return "stmatrix";
  case SharedInstruction::CpAsyncCa:
    return "cp.async.ca";
  case SharedInstruction::CpAsyncCg:
    return "cp.async.cg";
  }
  llvm_unreachable("every instruction is named above");
}

unsigned tile::getLanesPerPhase(const WarpAccess &access) {
  assert(llvm::isPowerOf2_32(access.bytes) &&
         access.bytes <= kMaxVectorBits / 8 && "not a width of an access");
  if (access.bytes <= kBankBytes)
    return kWarpSize;
  bool isBroadcast = access.instruction == SharedInstruction::Load &&
                     (isPaired(access, 1) || isPaired(access, 2));
  return kLineBytes / access.bytes * (isBroadcast ? 2 : 1);
}

unsigned tile::getTagBank(uint64_t globalAddress) {
  // The bits of the line number that flip each bit of the bank.
  constexpr uint64_t kLow = 0b1'1010'1011'0101, kHigh = 0b1'0101'1101'1010;
  uint64_t line = globalAddress / kLineBytes;
  return llvm::popcount(line & kLow) % 2 + llvm::popcount(line & kHigh) % 2 * 2;
}

Wavefronts tile::countWavefronts(const WarpAccess &access) {
  if (access.instruction == SharedInstruction::CpAsyncCg) {
    unsigned actual = estimateUncachedCopy(access);
    unsigned bytes = llvm::popcount(access.activeLanes) * access.bytes;
    return {actual, std::min(actual, llvm::divideCeil(bytes, kLineBytes))};
  }

  unsigned lanesPerPhase = getLanesPerPhase(access);
  bool isCopy = access.instruction == SharedInstruction::CpAsyncCa;
  Wavefronts count = {isCopy ? countCachedCopy(access, lanesPerPhase) : 0, 0};
  forEachPhase(access.activeLanes, lanesPerPhase, [&](LaneMask phase) {
    ++count.ideal;
    if (!isCopy)
      count.actual += countBankPasses(access, phase);
  });
  return count;
}

unsigned tile::countSectors(const LaneAddresses &addresses,
                            LaneMask activeLanes) {
  LaneSet<uint64_t> sectors;
  forEachLane(activeLanes, [&](unsigned lane) {
    sectors.insert(addresses[lane] / kSectorBytes);
  });
  return sectors.size();
}
