//===- Cluster.cpp - Runs the blocks of a cluster together ----------------===//

#include "Cluster.h"

#include "BlockRunner.h"

using namespace tile;
using namespace tile::sim;

Cluster::Cluster(Launch &launch, const std::atomic<bool> &isCancelled)
    : launch(launch), isCancelled(isCancelled), memory(launch, ordering, fault),
      counts(launch.program.instructions.size()) {
  for (unsigned rank : llvm::seq(launch.getClusterSize()))
    blocks.emplace_back(*this, rank);
}

Cluster::~Cluster() = default;

std::string Cluster::takeOutput(unsigned rank) {
  return blocks[rank].takeOutput();
}

std::optional<unsigned> Cluster::run(int64_t index) {
  unsigned numWarps = blocks.size() * launch.getNumWarps();
  ordering.reset(numWarps * kWarpSize);
  memory.reset(index);
  mbarriers.clear();
  barrier = {numWarps, numWarps};
  remoteArrivals.assign(blocks.size(), {});
  for (auto [rank, block] : llvm::enumerate(blocks))
    block.start(launch.getBlock(index, rank));

  do {
    hasProgressed = false;
    for (auto [rank, block] : llvm::enumerate(blocks))
      if (!block.runWarps())
        return rank;
  } while (hasProgressed);

  std::optional<unsigned> faultyRank;
  for (auto [rank, block] : llvm::enumerate(blocks)) {
    block.reportDeadlock();
    if (!faultyRank && !fault.remarks.empty())
      faultyRank = rank;
  }
  for (unsigned rank = 0; !faultyRank && rank < blocks.size(); ++rank) {
    blocks[rank].checkExit();
    if (!fault.remarks.empty())
      faultyRank = rank;
  }
  return faultyRank;
}
