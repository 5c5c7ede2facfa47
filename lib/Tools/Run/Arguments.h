//===- Arguments.h - A run's arguments, from and to files -------*- C++ -*-===//

#ifndef TILE_LIB_TOOLS_RUN_ARGUMENTS_H
#define TILE_LIB_TOOLS_RUN_ARGUMENTS_H

#include "Options.h"
#include "tile/HostData/HostArray.h"

namespace tile {

struct ToolArguments {
  /// Reads and generates what `options` name, and checks it, the grid and the
  /// files to save against the kernel.
  static Expected<ToolArguments> create(const Manifest &manifest,
                                        const RunToolOptions &options);

  /// Writes the files of `--save` from what became of the values.
  Error save(ArrayRef<HostValue> results, const RunToolOptions &options) const;

  std::vector<HostValue> values;
  /// Whether each came as unsigned integers, and so is saved as such.
  std::vector<bool> isUnsigned;
};

} // namespace tile

#endif // TILE_LIB_TOOLS_RUN_ARGUMENTS_H
