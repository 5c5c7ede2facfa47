//===- Buffers.cpp - Names the elements of shared buffers -----------------===//

#include "Program.h"

#include "mlir/IR/BuiltinAttributes.h"

using namespace mlir;
using namespace tile;
using namespace tile::sim;

std::string sim::formatList(ArrayRef<int64_t> values) {
  return formatv("[{0}]", llvm::make_range(values.begin(), values.end()));
}

static std::optional<Buffer> decodeBuffer(Attribute attribute) {
  auto fields = dyn_cast<DictionaryAttr>(attribute);
  auto location = fields ? fields.getAs<LocationAttr>("loc") : LocationAttr();
  if (!location)
    return std::nullopt;
  constexpr int64_t kLimit = INT32_MAX;
  bool isValid = true;
  auto getInteger = [&](StringRef name, int64_t min) {
    auto integer = fields.getAs<IntegerAttr>(name);
    int64_t value = integer ? integer.getValue().getLimitedValue(kLimit) : -1;
    isValid &= value >= min && value < kLimit;
    return value;
  };
  auto getList = [&](StringRef name, int64_t min) {
    auto list = fields.getAs<DenseI64ArrayAttr>(name);
    ArrayRef<int64_t> values = list ? list.asArrayRef() : ArrayRef<int64_t>();
    isValid &= list && llvm::all_of(values, [&](int64_t value) {
                 return value >= min && value < kLimit;
               });
    return values;
  };
  Buffer buffer{location,
                getInteger("offset", 0),
                getInteger("bytes", 0),
                getInteger("element_bits", 1),
                getList("shape", 1),
                getList("piece", 0),
                getList("piece_strides", 0),
                getList("padding", 0)};
  if (!isValid || buffer.pieceStrides.size() != buffer.shape.size() ||
      buffer.piece.size() > 31 || buffer.padding.size() % 2 != 0)
    return std::nullopt;
  return buffer;
}

LogicalResult sim::decodeBuffers(Operation *kernel,
                                 std::vector<Buffer> &buffers) {
  auto list = kernel->getAttrOfType<ArrayAttr>("tile.buffers");
  for (Attribute entry : list ? list.getValue() : ArrayRef<Attribute>()) {
    std::optional<Buffer> buffer = decodeBuffer(entry);
    if (!buffer)
      return emitError(kernel->getLoc())
             << "entry " << buffers.size()
             << " of tile.buffers is malformed: expected offset, bytes, "
                "element_bits, loc, shape, piece, piece_strides and padding";
    buffers.push_back(*buffer);
  }
  return success();
}

/// The offset that `padding` moves to `padded`, unless that lies in a gap.
static std::optional<int64_t> removePadding(int64_t padded,
                                            ArrayRef<int64_t> padding) {
  for (int64_t offset = 0; offset <= padded; ++offset) {
    int64_t moved = offset;
    for (unsigned index = 0; index < padding.size(); index += 2)
      if (padding[index] != 0)
        moved += offset / padding[index] * padding[index + 1];
    if (moved == padded)
      return offset;
  }
  return std::nullopt;
}

/// The indices of the element at `offset`, which has no padding in it.
static std::optional<SmallVector<int64_t>> getIndices(const Buffer &buffer,
                                                      int64_t offset) {
  auto dims = llvm::to_vector(llvm::seq(buffer.shape.size()));
  llvm::sort(dims, [&](size_t a, size_t b) {
    return buffer.pieceStrides[a] > buffer.pieceStrides[b];
  });
  SmallVector<int64_t> indices(dims.size());
  for (size_t dim : dims) {
    if (int64_t stride = buffer.pieceStrides[dim]) {
      indices[dim] = offset / stride;
      offset %= stride;
    }
  }
  if (offset >> buffer.piece.size())
    return std::nullopt;

  int64_t coordinate = 0, pieceMask = 0;
  for (auto [bit, column] : llvm::enumerate(buffer.piece)) {
    coordinate ^= offset >> bit & 1 ? column : 0;
    pieceMask |= column;
  }
  // The last dimension has the lowest bits of a packed coordinate.
  for (size_t dim : llvm::reverse(llvm::seq(dims.size()))) {
    int64_t span = llvm::PowerOf2Ceil(buffer.shape[dim]);
    indices[dim] = indices[dim] * (pieceMask % span + 1) + coordinate % span;
    if (indices[dim] >= buffer.shape[dim])
      return std::nullopt;
    coordinate /= span;
    pieceMask /= span;
  }
  return indices;
}

std::string Buffer::describe(int64_t byteOffset, unsigned bit) const {
  std::string name = formatv("the {0:$[x]} buffer",
                             llvm::make_range(shape.begin(), shape.end()));
  if (auto unpadded =
          removePadding((byteOffset * 8 + bit) / elementBits, padding))
    if (auto indices = getIndices(*this, *unpadded))
      return formatv("element {0} of {1}", formatList(*indices), name);
  return formatv("the unused byte {0} of {1}", byteOffset, name);
}
