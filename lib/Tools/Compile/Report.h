//===- Report.h - tile-compile's --report and --deny ------------*- C++ -*-===//

#ifndef TILE_LIB_TOOLS_COMPILE_REPORT_H
#define TILE_LIB_TOOLS_COMPILE_REPORT_H

#include "tile/Compiler/Compiler.h"
#include "tile/Tools/Support/CommandLine.h"

namespace tile {

struct ReportOptions {
  /// Empty if no report is wanted.
  std::string format;
  bool deniesConflicts = false;
  bool deniesConversions = false;

  void addTo(CommandLine &line);
};

/// Fails with errors if `kernel`, which became `lowered`, has what is denied.
/// Sets `text` if a report is wanted.
llvm::LogicalResult
runReport(const ReportOptions &options, mlir::FunctionOpInterface kernel,
          const LoweredKernel &lowered, const Target &target,
          const llvm::SourceMgr &sources, std::optional<std::string> &text);

} // namespace tile

#endif // TILE_LIB_TOOLS_COMPILE_REPORT_H
