//===- Patterns.cpp - What the patterns share -----------------------------===//

#include "Patterns.h"

using namespace mlir;
using namespace tile;

FailureOr<Buffer> KernelLowering::getBuffer(Operation *user, Value buffer,
                                            ValueRange values) const {
  Expected<SharedView> view = analysis.getSharedView(buffer);
  if (!view)
    return emitError(user->getLoc(), toString(view.takeError()));
  SmallVector<BufferSource, 1> sources = analysis.getSources(buffer);
  return Buffer{std::move(*view), values.front(), values.drop_front(),
                sources.size() == 1
                    ? bufferNames.lookup(sources.front().allocation)
                    : Attribute()};
}

LogicalResult LoweringPatterns::replace(Operation *op, Lowered values,
                                        ConversionPatternRewriter &rewriter) {
  if (failed(values))
    return failure();
  if (op->getNumResults() == 0)
    rewriter.eraseOp(op);
  else
    rewriter.replaceOpWithMultiple(op, {*values});
  return success();
}

SmallVector<Value> tile::getScalars(ArrayRef<ValueRange> lowered) {
  return llvm::to_vector_of<Value>(llvm::map_range(lowered, getScalar));
}

LogicalResult tile::reportUnprepared(Operation *op, const Twine &problem,
                                     StringRef pass) {
  return emitError(op->getLoc())
         << "cannot lower '" << op->getName() << "': " << problem << "; run --"
         << pass << " first, or all of --tile-lower-to-nvvm";
}
