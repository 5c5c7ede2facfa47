//===- KernelReport.h - What a kernel's lines cost --------------*- C++ -*-===//
//
// A report restates the plans that the lowering emits. Its figures are for the
// first warp and one execution, on the path for aligned windows that lie within
// their arrays.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_REPORT_KERNELREPORT_H
#define TILE_REPORT_KERNELREPORT_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tile/Explain/Diagnosis.h"
#include "tile/Plan/Conversion.h"
#include "llvm/Support/SourceMgr.h"

namespace tile {

/// Instructions of one kind that an op of the source becomes.
struct ReportedStep {
  /// The location and the name of that op.
  mlir::Location location;
  std::string op;
  /// As PTX spells it, such as "ldmatrix.x4.trans"; empty if there is none.
  std::string instruction;
  /// What one moves for a lane, or 0 where that does not apply.
  unsigned bytes = 0;
  int64_t count = 0;

  /// Of all `count` instructions.
  int64_t sectors = 0, idealSectors = 0;
  Wavefronts wavefronts;

  /// Set where the wavefronts are in excess.
  std::optional<Diagnosis> diagnosis;
  /// Set on each step of a conversion, or of a slice that moves data.
  std::optional<ConversionStrategy> conversion;
  /// Why the step is there or is no better, in sentences.
  std::vector<std::string> notes;

  /// Whether the wavefronts are the profiler's figure and not the hardware's.
  bool isEstimate() const { return instruction == "cp.async.cg"; }
  bool hasConflicts() const { return wavefronts.getExcess() && !isEstimate(); }
  bool leavesThread() const {
    return conversion > ConversionStrategy::Registers;
  }
};

struct ReportedBuffer {
  mlir::Location location;
  int64_t offset = 0, bytes = 0;
  /// "buffer", "scratch" or "mbarriers".
  StringRef purpose;
  std::string type;
};

struct RegisterUse {
  unsigned registers = 0;
  unsigned spilledBytes = 0;
};

struct KernelReport {
  std::string name;
  Target target;
  unsigned numThreads = 0;
  unsigned sharedBytes = 0;
  /// In program order, and by offset.
  std::vector<ReportedStep> steps;
  std::vector<ReportedBuffer> buffers;
  /// Empty without ptxas.
  std::optional<RegisterUse> registers;
  /// The named barriers that ptxas reserves, all 16 if a register names one.
  unsigned numBarriers = 0;

  /// Reports on `prepared`, which is what `prepareKernel` made of `source`.
  static KernelReport get(mlir::FunctionOpInterface source,
                          mlir::FunctionOpInterface prepared,
                          const Target &target);

  /// Quotes the lines that it finds in `sources`.
  Explanation explain(const llvm::SourceMgr &sources) const;

  /// Each emits an error, with causes and cures, for every offending op.
  llvm::LogicalResult denyConflicts() const;
  llvm::LogicalResult denyConversions() const;
};

/// The line of a file that `location` stands for, or 0.
unsigned getLine(mlir::Location location);

} // namespace tile

#endif // TILE_REPORT_KERNELREPORT_H
