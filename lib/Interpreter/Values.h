//===- Values.h - Tiles, and arithmetic on them -----------------*- C++ -*-===//

#ifndef TILE_LIB_INTERPRETER_VALUES_H
#define TILE_LIB_INTERPRETER_VALUES_H

#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Support/LLVM.h"

#include <vector>

namespace tile::interpreter {

/// How an element's bits stand for a number.
class Format {
public:
  Format() = default;

  /// The format of `type`, or of its elements.
  explicit Format(mlir::Type type);

  unsigned getWidth() const { return width; }
  bool isFloat() const { return semantics != nullptr; }
  const llvm::fltSemantics &getSemantics() const { return *semantics; }

  uint64_t truncate(uint64_t bits) const {
    return bits & (~uint64_t(0) >> (64 - width));
  }
  int64_t toSigned(uint64_t bits) const {
    return llvm::SignExtend64(bits, width);
  }
  uint64_t getSignBit() const { return uint64_t(1) << (width - 1); }

  llvm::APFloat toAPFloat(uint64_t bits) const;
  double toDouble(uint64_t bits) const;

  /// Rounds to nearest, ties to even.
  uint64_t fromDouble(double value) const;
  uint64_t fromInteger(const llvm::APInt &value, bool isSigned) const;

  /// Also says what a float of at most 8 bits makes of what it lacks.
  uint64_t fromDouble(double value, llvm::RoundingMode rounding) const;

  /// At least the distance between the floats around `value`.
  double getUlp(double value) const;

private:
  unsigned width = 64;
  const llvm::fltSemantics *semantics = nullptr;
};

/// The greatest power of two that divides `value`.
double getQuantum(double value);

/// The elements of a tile in row-major order. A scalar is a tile of rank 0.
struct Tile {
  /// Zero-extended.
  SmallVector<uint64_t, 1> bits;

  /// How far a correct device may be from each element; empty if not at all.
  std::vector<float> errors;

  explicit Tile(size_t size = 0, uint64_t value = 0) : bits(size, value) {}

  float getError(size_t index) const {
    return errors.empty() ? 0 : errors[index];
  }

  /// Rounds `error` up, and takes a NaN as no bound.
  void setError(size_t index, double error);

  void copyElement(size_t index, const Tile &source, size_t sourceIndex) {
    bits[index] = source.bits[sourceIndex];
    if (!source.errors.empty())
      setError(index, source.errors[sourceIndex]);
  }
};

/// Whether `op` is an `arith` or `math` op that `evaluateElementwise` knows.
bool isElementwise(mlir::Operation *op);

/// Computes one result of such an op, with errors if `tracksErrors`.
mlir::FailureOr<Tile> evaluateElementwise(mlir::OpResult result,
                                          ArrayRef<const Tile *> operands,
                                          bool tracksErrors);

Tile evaluateBitcast(BitcastOp op, const Tile &source);
Tile evaluateDequantize(DequantizeOp op, ArrayRef<const Tile *> operands);

Tile evaluateDot(DotOp op, const Tile &a, const Tile &b, const Tile &c,
                 bool tracksErrors);

/// Replaces the arguments of a combiner with what it yields.
using Combiner = function_ref<llvm::LogicalResult(SmallVector<Tile> &)>;

/// The results of a `tile.reduce` or a `tile.scan`.
mlir::FailureOr<SmallVector<Tile>>
evaluateCombination(mlir::Operation *op, unsigned dim,
                    ArrayRef<const Tile *> sources, Combiner combine,
                    bool tracksErrors);

void printTable(PrintOp op, const Tile &tile, ArrayRef<int64_t> blockId,
                llvm::raw_ostream &os);

} // namespace tile::interpreter

#endif // TILE_LIB_INTERPRETER_VALUES_H
