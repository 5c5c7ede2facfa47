//===- Options.h - The command line of tile-run -----------------*- C++ -*-===//

#ifndef TILE_LIB_TOOLS_RUN_OPTIONS_H
#define TILE_LIB_TOOLS_RUN_OPTIONS_H

#include "tile/Hardware/Target.h"
#include "tile/Runtime/Argument.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tile {

enum class Device { Gpu, Sim, Ref };
enum class StatisticsFormat { Totals, Lines, JSON };

/// As `--device` spells it.
StringRef getName(Device device);

struct RunToolOptions {
  /// Returns an exit status if there is nothing more to do.
  std::optional<int> parse(int argc, char **argv);

  std::string input;
  std::string kernel;
  std::optional<Device> device;
  std::optional<Target> target;
  Grid grid = {1, 1, 1};

  std::vector<std::string> arguments;
  int64_t seed = 0;
  /// By the index of the argument.
  std::map<size_t, int64_t> pitches, offsets, widths;
  std::vector<std::pair<size_t, std::string>> saves;

  bool check = false;
  /// The file whose kernel `check` interprets, if that is not `input`.
  std::string reference;
  std::optional<StatisticsFormat> statistics;
  bool showRemarks = false;
  int64_t numThreads = 0;
  double timeoutSeconds = 60;
  bool omitGuards = false;
};

} // namespace tile

#endif // TILE_LIB_TOOLS_RUN_OPTIONS_H
