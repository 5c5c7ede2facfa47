//===- Cluster.h - What the blocks of a cluster share -----------*- C++ -*-===//
//
// The blocks of a cluster take turns on one thread of the host. A launch
// without clusters has clusters of one block.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_CLUSTER_H
#define TILE_LIB_SIM_CLUSTER_H

#include "CheckedMemory.h"
#include "tile/Sim/Simulator.h"

#include <map>

namespace tile::sim {

class BlockRunner;

/// How a phase of an mbarrier ended.
struct PhaseEnd {
  /// At `kNever` if there was no such phase.
  Stamp stamp;
  /// Without copies, whoever knows of all these knows of the end too.
  std::vector<Access> arrivals;
  bool hadCopies = false;
};

struct MBarrier {
  /// The address holds this mbarrier while this is its last write.
  Access init;
  unsigned agent = 0;
  int64_t arrivalsPerPhase = 0, missingArrivals = 0;
  int64_t expectedBytes = 0, issuedBytes = 0;
  unsigned numCompleted = 0;
  /// The arrivals and the TMA loads of the current phase.
  std::vector<Access> arrivals, copies;
  /// What the arrivals so far knew, and those of the completed phases.
  Clock arrived, completed;
  /// The waits that have passed during the current phase.
  std::vector<std::pair<Time, LaneMask>> waits;
  PhaseEnd lastEnd, endBeforeLast;
};

/// The state of `barrier.cluster`, which waits for the warps that have not
/// exited.
struct ClusterBarrier {
  unsigned liveWarps = 0, missingWarps = 0;
  unsigned phase = 0;
  Clock arrived, completed;
};

class Cluster {
public:
  /// It gives up, without a fault, once `isCancelled` is set.
  Cluster(Launch &launch, const std::atomic<bool> &isCancelled);
  ~Cluster();

  /// Runs the cluster with this linear index. Unless it finishes, returns the
  /// rank of the block that stopped it.
  std::optional<unsigned> run(int64_t index);

  /// What a block has printed.
  std::string takeOutput(unsigned rank);

  Launch &launch;
  const std::atomic<bool> &isCancelled;
  Fault fault;
  Ordering ordering;
  CheckedMemory memory;
  /// For each instruction, over all runs.
  std::vector<SimCounts> counts;

  /// By address, which holds the rank.
  std::map<uint32_t, MBarrier> mbarriers;
  ClusterBarrier barrier;
  /// For each block, the last arrival there of each thread of another.
  std::vector<std::map<unsigned, Access>> remoteArrivals;
  /// Whether any instruction has run in this round of the warps.
  bool hasProgressed = false;

private:
  std::vector<BlockRunner> blocks;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_CLUSTER_H
