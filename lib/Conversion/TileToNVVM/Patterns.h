//===- Patterns.h - The patterns of each op family --------------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_PATTERNS_H
#define TILE_LIB_CONVERSION_TILETONVVM_PATTERNS_H

#include "SharedMemory.h"
#include "mlir/Transforms/DialectConversion.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/Analysis/PerThreadOps.h"

namespace tile {

/// What the patterns know of the kernel as it was before any of them ran.
struct KernelLowering {
  const KernelAnalysis &analysis;
  Target target;
  /// The symbol of the block's shared memory.
  mlir::StringAttr sharedMemory = {};
  /// The `tile.buffer` of each allocation.
  llvm::DenseMap<mlir::Operation *, mlir::Attribute> bufferNames{};
  /// The tensor map parameters of each TMA op, one for each grid of its plan.
  llvm::DenseMap<mlir::Operation *, SmallVector<mlir::Value, 1>> tensorMaps{};
  /// The ops whose operands or execution may depend on the thread.
  PerThreadOps perThreadOps{};
  /// The warp's index, such that ptxas knows it to be the same in all lanes.
  /// Null in a kernel without wgmma and without a producer warp.
  mlir::Value warp = {};

  /// The `buffer` that `user` takes, which was lowered to `values`.
  mlir::FailureOr<Buffer> getBuffer(mlir::Operation *user, mlir::Value buffer,
                                    mlir::ValueRange values) const;

  /// The scratch of `op`, which must have `bytes`.
  mlir::FailureOr<Buffer> getScratch(ScratchOp op, mlir::ValueRange values,
                                     int64_t bytes) const;
};

/// The values that replace an op's results, one result's after another's.
using Lowered = mlir::FailureOr<SmallVector<mlir::Value>>;

template <typename Op>
using Operands =
    typename Op::template GenericAdaptor<ArrayRef<mlir::ValueRange>>;

template <typename Op>
using Lowering = Lowered (*)(Op, Operands<Op>, Emitter &,
                             const KernelLowering &);

/// The patterns for one kernel.
struct LoweringPatterns {
  /// Adds a function that lowers an op. It reports its own errors.
  template <typename Op>
  void add(Lowering<Op> lower) {
    struct Pattern : mlir::OpConversionPattern<Op> {
      Pattern(mlir::MLIRContext *context, const LoweringPatterns &owner,
              Lowering<Op> lower)
          : mlir::OpConversionPattern<Op>(owner.converter, context,
                                          /*benefit=*/2),
            kernel(owner.kernel), lower(lower) {}

      mlir::LogicalResult matchAndRewrite(
          Op op, Operands<Op> operands,
          mlir::ConversionPatternRewriter &rewriter) const override {
        Emitter emitter(rewriter, op.getLoc());
        return replace(op, lower(op, operands, emitter, kernel),
                       *this->getTypeConverter(), rewriter);
      }

      const KernelLowering &kernel;
      Lowering<Op> lower;
    };
    set.add<Pattern>(set.getContext(), *this, lower);
  }

  static mlir::LogicalResult replace(mlir::Operation *op, Lowered values,
                                     const mlir::TypeConverter &converter,
                                     mlir::ConversionPatternRewriter &rewriter);

  const mlir::TypeConverter &converter;
  const KernelLowering &kernel;
  mlir::RewritePatternSet set;
};

/// What lowering an op without a result returns.
inline Lowered done() { return SmallVector<mlir::Value>(); }

/// The value of an optional scalar operand, or null.
inline mlir::Value getScalar(mlir::ValueRange lowered) {
  return lowered.empty() ? mlir::Value() : lowered.front();
}

/// The values of a list of scalar operands.
SmallVector<mlir::Value> getScalars(ArrayRef<mlir::ValueRange> lowered);

/// Reports that `op` has not been through the pass that prepares it.
mlir::LogicalResult reportUnprepared(mlir::Operation *op, const Twine &problem,
                                     StringRef pass);

void populateBarrierPatterns(LoweringPatterns &patterns);
void populateBufferPatterns(LoweringPatterns &patterns);
void populateCastPatterns(LoweringPatterns &patterns);
void populateCombinePatterns(LoweringPatterns &patterns);
void populateConvertLayoutPatterns(LoweringPatterns &patterns);
void populateCpAsyncPatterns(LoweringPatterns &patterns);
void populateDotPatterns(LoweringPatterns &patterns);
void populateElementwisePatterns(LoweringPatterns &patterns);
void populateLoadStorePatterns(LoweringPatterns &patterns);
void populatePrintPatterns(LoweringPatterns &patterns);
void populateShapePatterns(LoweringPatterns &patterns);
void populateSlicePatterns(LoweringPatterns &patterns);
void populateTmaPatterns(LoweringPatterns &patterns);
void populateWgmmaPatterns(LoweringPatterns &patterns);

/// Adds the patterns of the dialects whose foreign ops `kernel` has.
mlir::LogicalResult populateForeignPatterns(mlir::Operation *kernel,
                                            LoweringPatterns &patterns);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_PATTERNS_H
