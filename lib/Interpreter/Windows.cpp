//===- Windows.cpp - Where the elements of views and windows lie ----------===//

#include "Memory.h"

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

//===----------------------------------------------------------------------===//
// Strided arrays and views
//===----------------------------------------------------------------------===//

Strided Strided::getRowMajor(ArrayRef<int64_t> sizes) {
  Strided array{0, Indices(sizes), Indices(sizes.size(), 1)};
  for (size_t dim = sizes.size(); dim > 1; --dim)
    array.strides[dim - 2] = array.strides[dim - 1] * sizes[dim - 1];
  return array;
}

// The arithmetic is unsigned because a view that is never used may hold any
// numbers.
Strided Strided::slice(ArrayRef<int64_t> offsets, ArrayRef<int64_t> newSizes,
                       ArrayRef<int64_t> steps) const {
  Strided result{offset, Indices(newSizes), strides};
  for (auto [dim, stride] : llvm::enumerate(strides)) {
    result.offset += uint64_t(offsets[dim]) * stride;
    if (!steps.empty())
      result.strides[dim] = uint64_t(steps[dim]) * stride;
  }
  return result;
}

Strided Strided::permute(ArrayRef<int64_t> order) const {
  Strided result{offset};
  for (int64_t dim : order) {
    result.sizes.push_back(sizes[dim]);
    result.strides.push_back(strides[dim]);
  }
  return result;
}

void Strided::dropDimension(unsigned dim) {
  sizes.erase(sizes.begin() + dim);
  strides.erase(strides.begin() + dim);
}

View View::slice(Operation *op, ArrayRef<int64_t> offsets,
                 ArrayRef<int64_t> sizes, ArrayRef<int64_t> steps) const {
  View result{memory, array.slice(offsets, sizes, steps), strayOp, strayReason};
  if (strayOp || llvm::any_of(sizes, [](int64_t size) { return size <= 0; }))
    return result;
  for (auto [dim, extent] : llvm::enumerate(array.sizes)) {
    int64_t first = offsets[dim], step = steps.empty() ? 1 : steps[dim];
    __int128 last = first + __int128(sizes[dim] - 1) * step;
    if (first >= 0 && first < extent && last >= 0 && last < extent)
      continue;
    result.strayOp = op;
    result.strayReason =
        formatv("expected indices from 0 to {0} in dimension {1} of its "
                "source, got {2}",
                extent - 1, dim, first);
    if (last != first)
      result.strayReason += formatv(" to {0}", int64_t(last));
    break;
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

Window::Window(const Strided &array, ArrayRef<int64_t> start,
               ArrayRef<int64_t> tileShape)
    : start(start), shape(start.size() - tileShape.size(), 1) {
  llvm::append_range(shape, tileShape);
  rows.push_back({0, array.offset});
  for (auto [dim, extent] : llvm::enumerate(shape)) {
    // The indices from `first` up to `end` are inside the array.
    int64_t origin = start[dim], size = array.sizes[dim];
    if (size <= 0 || origin <= -extent || origin >= size) {
      rows.clear();
      return;
    }
    int64_t first = std::max<int64_t>(-origin, 0);
    int64_t end = std::min<__int128>(extent, __int128(size) - origin);
    if (dim + 1 == shape.size()) {
      rowLength = end - first;
      stride = array.strides[dim];
      end = first + 1;
    }
    std::vector<Row> next;
    for (const Row &row : rows)
      for (int64_t i = first; i < end; ++i)
        next.push_back({row.element * extent + i,
                        row.position + (origin + i) * array.strides[dim]});
    rows = std::move(next);
  }
}

Window::Window(const Strided &array)
    : Window(array, Indices(array.sizes.size(), 0), array.sizes) {}

Window::Window(const Strided &array, ArrayRef<int64_t> start,
               ArrayRef<int64_t> tileShape, ArrayRef<int64_t> rowOffsets,
               ArrayRef<uint64_t> mask)
    : start(start), shape(start.size() - tileShape.size(), 1),
      rowDim(shape.size()), rowOffsets(rowOffsets) {
  llvm::append_range(shape, tileShape);
  Indices rowShape(tileShape), rowStart(start);
  rowShape[0] = 1;
  for (int64_t row = 0; row < tileShape[0]; ++row) {
    if (llvm::AddOverflow(start[rowDim],
                          rowOffsets.empty() ? row : rowOffsets[row],
                          rowStart[rowDim]))
      continue;
    Window part(array, rowStart, rowShape);
    int64_t first = row * part.getNumElements();
    part.forEach([&](int64_t element, int64_t position) {
      if (mask.empty() || mask[first + element])
        rows.push_back({first + element, position});
    });
  }
}

std::optional<std::pair<int64_t, int64_t>> Window::getBounds() const {
  if (rows.empty())
    return std::nullopt;
  int64_t least = rows[0].position, greatest = least;
  for (const Row &row : rows) {
    least = std::min(least, row.position);
    greatest = std::max(greatest, row.position);
  }
  int64_t reach = (rowLength - 1) * stride;
  return std::pair(least + std::min<int64_t>(reach, 0),
                   greatest + std::max<int64_t>(reach, 0));
}

std::string Window::describe(int64_t element) const {
  Indices indices = start;
  for (size_t dim = shape.size(); dim-- > 0; element /= shape[dim]) {
    int64_t index = element % shape[dim];
    indices[dim] +=
        dim == rowDim && !rowOffsets.empty() ? rowOffsets[index] : index;
  }
  return formatv("[{0}]", llvm::make_range(indices.begin(), indices.end()));
}
