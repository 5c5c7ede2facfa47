//===- Collector.h - From a kernel's ops to their plans ---------*- C++ -*-===//

#ifndef TILE_LIB_REPORT_COLLECTOR_H
#define TILE_LIB_REPORT_COLLECTOR_H

#include "ElementAccesses.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Report/KernelReport.h"

namespace tile::detail {

/// Adds to a report the steps of each op, planned as the lowering plans them.
class Collector {
public:
  Collector(KernelReport &report, mlir::Operation *source,
            mlir::Operation *prepared);

  void visit(mlir::Operation *op);

  /// Finds cures, now that all uses of each allocation are known.
  void diagnoseSteps();

  /// Adds up the like steps of each op of the source.
  void mergeSteps();

private:
  ReportedStep &addStep(mlir::Operation *op, const Twine &instruction,
                        unsigned bits, size_t count);
  void addGlobalStep(GlobalAccessOp op, const ThreadLayout &threads,
                     const GlobalAccessPlan &plan, const Twine &instruction);
  void addSharedStep(mlir::Operation *op, const SharedAccessPlan &plan,
                     Direction direction);
  void addElementStep(mlir::Operation *op, Direction direction,
                      unsigned elementBits, ElementAccesses accesses);
  void addUse(mlir::Value buffer, TileAccess access);
  mlir::Operation *getAllocation(mlir::Value buffer) const;
  std::string getName(mlir::Operation *op) const;

  void visitGlobal(GlobalAccessOp op, Direction direction);
  void visitWindowStore(LocalStoreOp op, const SharedView &view);
  void visitShared(mlir::Operation *op, mlir::Value tile, mlir::Value buffer,
                   Direction direction);
  void visitCpAsync(CpAsyncOp op);
  void visitTma(GlobalAccessOp op);
  void visitDot(DotOp op);
  void visitWgmma(WgmmaOp op);
  void visitConversion(ConvertLayoutOp op);
  void visitCombine(mlir::Operation *op, mlir::TypeRange types, unsigned dim);
  void visitReshape(ReshapeOp op);
  void visitAllocation(AllocOp op);
  std::string getReason(ConvertLayoutOp op) const;

  struct Use {
    size_t step;
    TileAccess access;
  };

  KernelReport &report;
  KernelAnalysis analysis;
  /// The loops around the op of each step.
  std::vector<unsigned> depths;
  /// The op of the source at each location.
  llvm::DenseMap<mlir::Location, mlir::Operation *> origins;
  llvm::MapVector<mlir::Operation *, std::vector<Use>> uses;
  llvm::DenseSet<mlir::Operation *> servedByTma;
};

} // namespace tile::detail

#endif // TILE_LIB_REPORT_COLLECTOR_H
