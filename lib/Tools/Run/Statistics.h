//===- Statistics.h - Print the simulator's counts --------------*- C++ -*-===//

#ifndef TILE_LIB_TOOLS_RUN_STATISTICS_H
#define TILE_LIB_TOOLS_RUN_STATISTICS_H

#include "Options.h"
#include "tile/Sim/Simulator.h"

namespace tile {

void printStatistics(const SimStatistics &statistics, StatisticsFormat format,
                     llvm::raw_ostream &os);

} // namespace tile

#endif // TILE_LIB_TOOLS_RUN_STATISTICS_H
