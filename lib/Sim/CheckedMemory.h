//===- CheckedMemory.h - Memory as one cluster sees it ----------*- C++ -*-===//

#ifndef TILE_LIB_SIM_CHECKEDMEMORY_H
#define TILE_LIB_SIM_CHECKEDMEMORY_H

#include "GlobalMemory.h"
#include "Ordering.h"
#include "tile/Layout/BitMatrix.h"
#include "tile/Runtime/Launch.h"

namespace tile::sim {

/// What all blocks of a launch have in common.
struct Launch {
  /// The address of tensor map i is `kFirstMapAddress + i * kMapBytes`.
  static constexpr uint64_t kFirstMapAddress = uint64_t(1) << 40;
  static constexpr uint64_t kMapBytes = 128;

  const Manifest &manifest;
  Grid grid;
  Program program;
  GlobalMemory memory;
  std::vector<std::optional<ResolvedTensorMap>> tensorMaps;

  /// Accesses are tracked in units of this size, for no access is smaller.
  unsigned sharedGranuleBits = 8, globalGranuleBits = 8;
  bool countsWavefronts = false;

  /// Held while a warp executes an atomic.
  std::mutex atomicMutex;

  Grid getBlockId(int64_t block) const {
    return {block % grid[0], block / grid[0] % grid[1],
            block / grid[0] / grid[1]};
  }
  unsigned getClusterSize() const {
    return manifest.cluster[0] * manifest.cluster[1] * manifest.cluster[2];
  }
  unsigned getNumWarps() const {
    return llvm::divideCeil(manifest.numThreads, kWarpSize);
  }

  /// The linear index of the block of a cluster that has this rank.
  int64_t getBlock(int64_t cluster, unsigned rank) const;

  mlir::Location getLocation(ProgramCounter pc) const {
    return program.instructions[pc].op->getLoc();
  }
};

/// What a kernel did wrong. The first remark is the error; the rest are notes.
struct Fault {
  SmallVector<std::pair<mlir::Location, std::string>, 0> remarks;

  template <typename... Args>
  void add(mlir::Location location, const char *format, Args &&...args) {
    remarks.emplace_back(location,
                         formatv(format, std::forward<Args>(args)...).str());
  }
};

/// One thread's access to consecutive bytes.
struct Request {
  Access access;
  uint64_t address;
  unsigned bytes;
  unsigned alignment;
  bool isWrite;
  /// Whether a shared address may be that of another block.
  bool isRemote = false;
  /// An access of one byte may touch only these of its bits.
  uint8_t mask = UINT8_MAX;

  /// Whether it touches the granule that starts `bit` bits into it.
  bool touches(unsigned bit, unsigned granuleBits) const {
    return mask == UINT8_MAX || (mask >> bit & lowBits(granuleBits));
  }
};

/// Hands out the bytes behind an access once it has passed every check. If it
/// does not, the result is null and the fault says why.
class CheckedMemory {
public:
  CheckedMemory(Launch &launch, Ordering &ordering, Fault &fault)
      : launch(launch), ordering(ordering), fault(fault) {}

  /// Starts the cluster with this linear index.
  void reset(int64_t index);

  /// The access must stay within `buffer`, if there is one. A read that
  /// `discards` its bytes may find them unwritten.
  std::byte *accessShared(const Request &request, const Buffer *buffer,
                          bool discards = false);
  std::byte *accessGlobal(const Request &request);

  /// The last write to a shared address, if it is valid and has had one.
  Access getLastWrite(uint32_t address) const;

  /// "thread 3", and in a cluster "thread 3 of block [1, 0, 0]", for a thread
  /// that is numbered through the cluster.
  std::string describeThread(unsigned thread) const;

private:
  static constexpr uintptr_t kCellsPerPage = 64;
  using Page = std::array<Cell, kCellsPerPage>;

  Cell &getGlobalCell(uintptr_t granule);
  const Instruction &getInstruction(Access access) const;

  /// Words such as "thread 3 reads" or "a TMA copy of thread 0 wrote".
  std::string describe(Access access, StringRef verb) const;
  std::string describeShared(unsigned rank, uint32_t offset,
                             const Buffer *buffer, unsigned bit = 0) const;

  template <typename... Args>
  std::nullptr_t fail(const Request &request, const char *format,
                      Args &&...args);
  void noteBuffer(const Buffer *buffer);
  void report(const Hazard &hazard, const Request &request, Space space,
              StringRef element);
  void report(Claim other, const Request &request, StringRef element);

  Launch &launch;
  Ordering &ordering;
  Fault &fault;
  /// The linear index of the block of each rank.
  SmallVector<int64_t, 8> blocks;
  unsigned threadsPerBlock = 0;

  /// The blocks' shared memories lie this many bytes apart.
  size_t sharedPitch = 0;
  std::vector<std::byte> shared;
  std::vector<Cell> sharedCells;
  /// By host address, which overlapping arguments agree on.
  llvm::DenseMap<uintptr_t, Page *> globalPages;
  llvm::BumpPtrAllocator pageAllocator;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_CHECKEDMEMORY_H
