//===- Output.h - Output files and progress ---------------------*- C++ -*-===//

#ifndef TILE_TOOLS_SUPPORT_OUTPUT_H
#define TILE_TOOLS_SUPPORT_OUTPUT_H

#include "tile/Support/LLVM.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>

namespace tile {

struct OutputFile {
  /// "-" is standard output.
  std::string path;
  std::function<void(llvm::raw_ostream &)> write;
};

/// Writes every file beside its path, and renames them only if all went well,
/// so that a failure leaves existing files as they were. A link is followed; a
/// pipe or device is written in place.
Error writeFiles(ArrayRef<OutputFile> files);

/// Fails if `writeFiles` plainly would, so that a tool can say so before it
/// does a long job.
Error checkWritable(StringRef path);

/// Flushes standard output and returns `status`, or 1 if that failed. Without
/// this a full disk ends in LLVM's fatal error.
int finishOutput(int status);

/// A line on standard error that tells how far a job is. It shows only on a
/// terminal, and only once the job has proved slow.
class ProgressLine {
public:
  /// The line reads like "simulating: 12 of 64 blocks".
  ProgressLine(StringRef activity, StringRef unit)
      : activity(activity), unit(unit) {}
  ~ProgressLine() { clear(); }

  void update(int64_t finished, int64_t total);

  /// Erases the line, as is needed before printing anything else.
  void clear();

private:
  using Clock = std::chrono::steady_clock;

  StringRef activity, unit;
  Clock::time_point start = Clock::now(), lastUpdate = start;
  bool isShown = false;
};

} // namespace tile

#endif // TILE_TOOLS_SUPPORT_OUTPUT_H
