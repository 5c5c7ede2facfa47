//===- Print.cpp - Lowers prints of buffers -------------------------------===//

#include "FloatOps.h"
#include "MemoryAccess.h"
#include "Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tile/Dialect/Tile/IR/PrintFormat.h"

using namespace mlir;
using namespace tile;

/// CUDA's printf takes at most 32 arguments.
constexpr int64_t kElementsPerCall = 16;

namespace {
/// Emits the code with which one thread prints a buffer.
class TablePrinter {
public:
  TablePrinter(PrintOp op, const Buffer &buffer, Emitter &emitter)
      : format(op), type(op.getValue().getType().getElementType()),
        buffer(buffer), shape(buffer.view.window.shape), emitter(emitter) {}

  void print();

private:
  void printRow(Int row);
  Value getArgument(Int coordinate);
  void call(StringRef text, ValueRange arguments) {
    emitter.create<gpu::PrintfOp>(text, arguments);
  }

  PrintFormat format;
  Type type;
  const Buffer &buffer;
  const TileShape &shape;
  Emitter &emitter;
};
} // namespace

/// An element, as `PrintFormat::element` takes it.
Value TablePrinter::getArgument(Int coordinate) {
  Elements element(emitter, shape, BitMatrix::identity(shape.getNumBits()),
                   coordinate);
  Fragment fragment(emitter, type);
  fragment.setWords({0},
                    emitLoad(emitter, SharedAddresses(buffer, element)
                                          .getAccess(0, buffer.view.elementBits,
                                                     emitter.i1(true))));
  Value value = fragment.get(0);
  if (type.isInteger(1) || type.isIndex() || type.isInteger(64))
    return emitter.toBits(value).resize(64);
  if (isa<IntegerType>(type))
    return emitter.create<arith::ExtSIOp>(emitter.builder.getI64Type(), value);

  FloatType f64 = emitter.builder.getF64Type();
  value = resizeFloat(emitter, value, f64);
  return emitter.create<arith::SelectOp>(
      emitter.create<arith::CmpFOp>(arith::CmpFPredicate::UNO, value, value),
      emitter.create<arith::ConstantFloatOp>(
          f64, APFloat::getQNaN(f64.getFloatSemantics())),
      value);
}

void TablePrinter::printRow(Int row) {
  unsigned last = shape.getRank() - 1;
  SmallVector<Value> arguments(last);
  Int start = emitter.i32(0);
  for (unsigned dim = last; dim-- > 0; row = row / shape[dim]) {
    arguments[dim] = row % shape[dim];
    start = start | (emitter.wrap(arguments[dim]) << shape.getShift(dim));
  }
  std::string text = format.rowStart;
  auto printElements = [&](Int first, int64_t count, StringRef end) {
    for (int64_t i = 0; i < count; ++i) {
      text += format.element;
      arguments.push_back(getArgument(first + i));
    }
    call(std::exchange(text, {}) + end.str(), std::exchange(arguments, {}));
  };

  // A short row is one call, so that other blocks' output cannot cut it.
  int64_t numFullCalls = (shape[last] - 1) / kElementsPerCall;
  if (numFullCalls > 0) {
    if (!text.empty())
      printElements(start, 0, "");
    emitter.emitLoop(numFullCalls, [&](Int index) {
      printElements(start + index * kElementsPerCall, kElementsPerCall, "");
    });
  }
  int64_t numDone = numFullCalls * kElementsPerCall;
  printElements(start + numDone, shape[last] - numDone, "\n");
}

void TablePrinter::print() {
  SmallVector<Value> block;
  for (auto dim : {gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z})
    block.push_back(
        emitter.fromIndex(emitter.create<gpu::BlockIdOp>(dim).getResult())
            .resize(32));
  call(format.heading, block);
  emitter.emitLoop(shape.getNumElements() / shape.getExtents().back(),
                   [&](Int row) { printRow(row); });
}

static Lowered lowerPrint(PrintOp op, Operands<PrintOp> operands,
                          Emitter &emitter, const KernelLowering &kernel) {
  if (!isa<SharedType>(op.getValue().getType()))
    return reportUnprepared(op, "it prints a tile", "tile-expand-prints");
  FailureOr<Buffer> buffer =
      kernel.getBuffer(op, op.getValue(), operands.getValue());
  if (failed(buffer))
    return failure();
  emitter.emitIf(emitter.isFirstThread(),
                 [&] { TablePrinter(op, *buffer, emitter).print(); });
  return done();
}

void tile::populatePrintPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerPrint);
}
