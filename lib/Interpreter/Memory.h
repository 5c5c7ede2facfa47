//===- Memory.h - Arrays, buffers and copies in flight ----------*- C++ -*-===//

#ifndef TILE_LIB_INTERPRETER_MEMORY_H
#define TILE_LIB_INTERPRETER_MEMORY_H

#include "Values.h"

#include "llvm/ADT/BitVector.h"

#include <memory>

namespace tile::interpreter {

using Indices = SmallVector<int64_t, 4>;

/// The elements of an argument or of a buffer, each at a position.
class Memory {
public:
  /// An argument's array, whose position 0 is at `data`.
  Memory(void *data, mlir::Type elementType);

  /// A fresh buffer.
  explicit Memory(AllocOp allocation);

  /// Null for an argument.
  AllocOp getAllocation() const { return allocation; }

  /// The host's address of a position, in bits. Arguments may overlap.
  uint64_t getAddress(int64_t position) const {
    return uintptr_t(data) * 8 + position * storageBits;
  }

  /// Whether each position is the same bits in both.
  bool coincidesWith(const Memory &other) const {
    return data == other.data && storageBits == other.storageBits;
  }

  bool isWritten(int64_t position) const {
    return !allocation || written[position];
  }
  bool hasErrors() const { return !errorPages.empty(); }

  uint64_t get(int64_t position) const;
  float getError(int64_t position) const;
  void set(int64_t position, uint64_t bits, float error);

  /// An atomic add, whose error allows for any order of those to one element.
  void add(int64_t position, uint64_t bits, float error, bool tracksErrors);

  /// Any other atomic that `tile.atomic_reduce` has.
  void combine(int64_t position, StringRef reduction, uint64_t bits,
               float error);

private:
  static constexpr unsigned kPageBits = 10;

  AllocOp allocation;
  std::vector<uint64_t> ownStorage;
  llvm::BitVector written;
  uint8_t *data;
  Format format;
  unsigned storageBits;
  /// Sparse, because an array may have wide gaps.
  llvm::DenseMap<int64_t, std::vector<float>> errorPages;
  /// The number of float adds to an element, and the sum of its terms' sizes.
  llvm::DenseMap<int64_t, std::pair<int64_t, double>> sums;
};

/// Where the elements of a strided array lie.
struct Strided {
  int64_t offset = 0;
  Indices sizes;
  Indices strides;

  static Strided getRowMajor(ArrayRef<int64_t> sizes);

  /// The array whose element `i` is element `offsets + i * steps` of this one.
  /// `steps` may be empty.
  Strided slice(ArrayRef<int64_t> offsets, ArrayRef<int64_t> newSizes,
                ArrayRef<int64_t> steps = {}) const;
  Strided permute(ArrayRef<int64_t> order) const;
  void dropDimension(unsigned dim);
};

/// The elements of a tile-shaped window that lie inside a strided array.
class Window {
public:
  /// The window of `shape` that spans the last dimensions from `start`.
  Window(const Strided &array, ArrayRef<int64_t> start,
         ArrayRef<int64_t> shape);

  /// All of `array`.
  explicit Window(const Strided &array);

  /// A window whose rows, unless `rowOffsets` is empty, lie that far from
  /// `start`, without the elements at which `mask`, unless empty, is zero.
  Window(const Strided &array, ArrayRef<int64_t> start, ArrayRef<int64_t> shape,
         ArrayRef<int64_t> rowOffsets, ArrayRef<uint64_t> mask);

  /// With those outside the array.
  int64_t getNumElements() const {
    return mlir::ShapedType::getNumElements(shape);
  }

  /// Calls `visit` with each element's row-major number and its position.
  template <typename Visitor>
  void forEach(Visitor visit) const {
    for (const Row &row : rows)
      for (int64_t i = 0; i < rowLength; ++i)
        visit(row.element + i, row.position + i * stride);
  }

  /// The least and the greatest position, unless there is none.
  std::optional<std::pair<int64_t, int64_t>> getBounds() const;

  /// The array's indices of an element, as in "[3, 5]".
  std::string describe(int64_t element) const;

private:
  struct Row {
    int64_t element;
    int64_t position;
  };

  Indices start;
  Indices shape;
  /// The array's dimension of the tile's first, and where its indices lead.
  size_t rowDim = 0;
  Indices rowOffsets;
  std::vector<Row> rows;
  int64_t rowLength = 1;
  int64_t stride = 0;
};

/// A memref or a buffer.
struct View {
  std::shared_ptr<Memory> memory;
  Strided array;

  /// If the view leaves its source: the op that made it, and how. That is an
  /// error only once the view is used.
  mlir::Operation *strayOp = nullptr;
  std::string strayReason;

  /// The view that `op` makes, with the operands of `Strided::slice`.
  View slice(mlir::Operation *op, ArrayRef<int64_t> offsets,
             ArrayRef<int64_t> sizes, ArrayRef<int64_t> steps = {}) const;
};

/// The elements that an op reads or writes.
struct Access {
  Access(std::shared_ptr<Memory> memory, Window window, bool isWrite);

  /// Sets the elements of `tile` that lie inside the array.
  void read(Tile &tile) const;
  void write(const Tile &tile) const;

  /// An element that an earlier one has the position of.
  std::optional<int64_t> findRepeat() const;

  /// The first element that `other` touches too.
  std::optional<int64_t> findOverlap(const Access &other) const;

  /// As in "element [3, 5] of the buffer".
  std::string describe(int64_t element) const;

  std::shared_ptr<Memory> memory;
  Window window;
  bool isWrite;

private:
  /// Every address is in this range, which ends before `end`.
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// What a token stands for. The data moves when the copy starts, as a kernel
/// that could tell is in error.
struct Copy {
  mlir::Operation *op = nullptr;
  mlir::Operation *wait = nullptr;
  /// None if it was skipped.
  SmallVector<Access, 2> accesses;
};

} // namespace tile::interpreter

#endif // TILE_LIB_INTERPRETER_MEMORY_H
