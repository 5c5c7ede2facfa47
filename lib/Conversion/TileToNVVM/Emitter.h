//===- Emitter.h - Writing per-thread code ----------------------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_EMITTER_H
#define TILE_LIB_CONVERSION_TILETONVVM_EMITTER_H

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Builders.h"
#include "tile/Layout/TileShape.h"

namespace tile {

constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kSharedSpace = 3;

class Emitter;

/// An integer of the generated code. Operators emit `arith` ops, and fold what
/// is known already, so that code need not treat constants apart.
class Int {
public:
  Int() = default;
  Int(Emitter &emitter, mlir::Value value) : emitter(&emitter), value(value) {}

  operator mlir::Value() const { return value; }
  mlir::Type getType() const { return value.getType(); }

  /// 64 for an `index`.
  unsigned getWidth() const;

  /// The zero-extended value, if it is a constant.
  std::optional<uint64_t> getConstant() const;

  /// Another integer, or a number that takes this one's type.
  struct Operand;

  Int operator+(Operand other) const;
  Int operator-(Operand other) const;
  Int operator*(Operand other) const;
  Int operator&(Operand other) const;
  Int operator|(Operand other) const;
  Int operator^(Operand other) const;
  Int operator<<(Operand other) const;
  /// These three are unsigned.
  Int operator>>(Operand other) const;
  Int operator/(Operand other) const;
  Int operator%(Operand other) const;

  /// To the left, or for a negative `distance` to the right.
  Int shift(int distance) const;

  Int eq(Operand other) const;
  Int ne(Operand other) const;
  Int ult(Operand other) const;
  Int sle(Operand other) const;
  Int sge(Operand other) const;

  /// Signed.
  Int clamp(Operand low, Operand high) const;

  /// Zero-extended or truncated.
  Int resize(unsigned width) const;

  /// Sign-extended to an i64.
  Int extend() const;

  /// The XOR of the columns of `matrix` that the bits of this i32 select.
  Int apply(const BitMatrix &matrix) const;

private:
  template <typename Op, typename... Flags>
  Int combine(Operand other, Flags... flags) const;

  Emitter *emitter = nullptr;
  mlir::Value value;
};

struct Int::Operand {
  Operand(Int other) : value(other) {}
  template <std::integral Number>
  Operand(Number number) : number(number) {}

  mlir::Value value;
  int64_t number = 0;
};

/// What LLVM must know of inline PTX.
enum class PtxEffect {
  /// It only computes its results.
  None,
  /// It stays where it is, though the back end may sink a load past it.
  Ordered,
  /// No load may pass it either.
  WritesMemory
};

/// Builds the code of one thread, all at one source location.
class Emitter {
public:
  Emitter(mlir::OpBuilder &builder, mlir::Location location)
      : builder(builder), location(location) {}
  Emitter(const Emitter &) = delete;

  template <typename Op, typename... Args>
  Op create(Args &&...args) {
    return Op::create(builder, location, std::forward<Args>(args)...);
  }
  template <typename Op, typename... Args>
  mlir::Value fold(Args &&...args) {
    return builder.createOrFold<Op>(location, std::forward<Args>(args)...);
  }

  Int wrap(mlir::Value integer) { return {*this, integer}; }
  Int constant(mlir::Type type, int64_t number);
  Int i1(bool truth) { return constant(builder.getI1Type(), truth); }
  Int i32(int64_t number) { return constant(builder.getI32Type(), number); }
  Int i64(int64_t number) { return constant(builder.getI64Type(), number); }

  /// An `index` as an i64.
  Int fromIndex(mlir::OpFoldResult index);

  /// The bits of an element as an integer of its width, and back. `fromBits`
  /// ignores the bits that the element lacks.
  Int toBits(mlir::Value element);
  mlir::Value fromBits(Int bits, mlir::Type elementType);

  mlir::Value select(Int condition, mlir::Value ifTrue, mlir::Value ifFalse);

  mlir::Type getPointerType(unsigned addressSpace);
  mlir::Value advance(mlir::Value pointer, Int bytes);

  /// The index of this thread among those that execute a tile op, as an i32.
  Int getThread();

  /// Whether the thread's index has none of `idleThreadBits`.
  Int isActive(Bits idleThreadBits);
  Int isFirstThread() { return getThread().eq(0); }

  /// Synchronises the threads that execute a tile op.
  void barrier();
  /// Synchronises the lanes of a warp.
  void syncWarp();
  /// The `word` of the lane that `lane` names, in the way of `kind`.
  mlir::Value shuffle(mlir::NVVM::ShflKind kind, mlir::Value word, Int lane);

  /// `result` is null if the instructions have none.
  mlir::LLVM::InlineAsmOp emitPTX(PtxEffect effect, mlir::Type result,
                                  const Twine &text, const Twine &constraints,
                                  mlir::ValueRange operands);

  using Values = SmallVector<mlir::Value>;

  /// These emit no branch if `condition` is a constant.
  void emitIf(Int condition, function_ref<void()> then,
              function_ref<void()> otherwise = nullptr);
  Values emitChoice(Int condition, mlir::TypeRange types,
                    function_ref<Values()> then,
                    function_ref<Values()> otherwise);

  /// A loop over the i32s below `count` that stays rolled up, for cold code.
  void emitLoop(int64_t count, function_ref<void(Int)> body);
  /// The same, with `carried` passing from each trip to the next.
  Values emitLoop(int64_t count, mlir::ValueRange carried,
                  function_ref<Values(Int, mlir::ValueRange)> body);

  mlir::OpBuilder &builder;
  mlir::Location location;
};

/// The elements `first ^ map(index)` of a tile, where `index` is known only at
/// run time and is usually the thread's. An instance serves one block of code.
class Elements {
public:
  Elements(Emitter &emitter, const TileShape &shape, const BitMatrix &map,
           Int index)
      : emitter(emitter), shape(shape), map(map), index(index) {}

  /// The element's index along `dim`, as an i32.
  Int getIndex(unsigned dim, Bits first);

  /// Its place in a dense row-major array, as an i32.
  Int getRowMajorIndex(Bits first);

  /// Whether it is an element, as opposed to excess.
  Int isElement(Bits first);

  Emitter &emitter;
  const TileShape shape;
  const BitMatrix map;
  const Int index;

private:
  llvm::SmallDenseMap<std::pair<unsigned, int64_t>, Int> indices;
};

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_EMITTER_H
