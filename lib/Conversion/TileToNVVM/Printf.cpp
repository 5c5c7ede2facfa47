//===- Printf.cpp - What CUDA's printf takes ------------------------------===//

#include "Printf.h"

#include "FloatOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace tile;

static constexpr StringRef kDigits = "0123456789";
static constexpr StringRef kIntegerLetters = "diuxXoc";
static constexpr StringRef kFloatLetters = "eEfFgG";

/// Removes the run of `characters` that `text` starts with.
static StringRef takeRun(StringRef &text, StringRef characters) {
  StringRef run = text.take_front(text.find_first_not_of(characters));
  text = text.drop_front(run.size());
  return run;
}

/// `value` as the conversion `letter` reads it; null if it is of another kind.
static Value promote(Emitter &emitter, Value value, char letter) {
  Type type = value.getType();
  if (kFloatLetters.contains(letter))
    return isa<FloatType>(type)
               ? resizeFloat(emitter, value, emitter.builder.getF64Type())
               : Value();
  if (!type.isSignlessIntOrIndex())
    return {};
  Int bits = emitter.toBits(value);
  unsigned width = bits.getWidth();
  if (width > 64)
    return {};
  unsigned promoted = width > 32 && letter != 'c' ? 64 : 32;
  if (width > 1 && width < promoted && (letter == 'd' || letter == 'i'))
    return emitter.create<arith::ExtSIOp>(
        emitter.builder.getIntegerType(promoted), value);
  return bits.resize(promoted);
}

static LogicalResult promoteValues(gpu::PrintfOp op) {
  OpBuilder builder(op);
  Emitter emitter(builder, op.getLoc());
  std::string format;
  SmallVector<Value> values;
  for (StringRef text = op.getFormat(); !text.empty();) {
    if (text.consume_front("%%")) {
      format += "%%";
      continue;
    }
    format += text.front();
    text = text.drop_front();
    if (format.back() != '%')
      continue;

    format += takeRun(text, "-+ #0");
    format += takeRun(text, kDigits);
    if (text.consume_front("."))
      format += "." + takeRun(text, kDigits).str();
    takeRun(text, "hljzt");
    char letter = text.empty() ? '\0' : text.front();
    size_t index = values.size();
    if (!kIntegerLetters.contains(letter) && !kFloatLetters.contains(letter))
      return emitError(op.getLoc())
             << "cannot print conversion " << index
             << " of the format; use one of " << kIntegerLetters
             << kFloatLetters << ", and write widths as numbers";
    if (index == op.getArgs().size())
      return emitError(op.getLoc())
             << "conversion " << index
             << " of the format has no value; pass one, or write '%%' for '%'";
    Value given = op.getArgs()[index];
    values.push_back(promote(emitter, given, letter));
    if (!values.back())
      return emitError(op.getLoc())
             << "conversion " << index << " of the format, '" << Twine(letter)
             << "', cannot print " << given.getType()
             << "; use 'd' for signless integers of up to 64 bits, and 'f' for "
                "floats";
    format += values.back().getType().isInteger(64) ? "ll" : "";
    format += letter;
    text = text.drop_front();
  }
  op.setFormat(format);
  op.getArgsMutable().assign(values);
  return success();
}

LogicalResult tile::promotePrintedValues(Operation *kernel) {
  WalkResult walk = kernel->walk(
      [](gpu::PrintfOp op) { return WalkResult(promoteValues(op)); });
  return failure(walk.wasInterrupted());
}
