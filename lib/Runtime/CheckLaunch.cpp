//===- CheckLaunch.cpp - Arguments against a manifest ---------------------===//

#include "KernelView.h"
#include "tile/Runtime/Launch.h"
#include "tile/Support/Limits.h"

#include <numeric>

using namespace tile;

static constexpr Grid kMaxGrid = {INT32_MAX, 65535, 65535};

namespace {
/// The bytes from an array's lowest element up to the end of its highest.
struct AddressRange {
  WideInt begin = 0;
  WideInt end = 0;

  bool overlaps(const AddressRange &other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
};

/// A dimension of more than one element, and the magnitude of its stride.
struct SteppedDim {
  uint64_t size;
  uint64_t stride;
};
} // namespace

static bool isEmpty(const Argument &array) {
  return llvm::is_contained(array.sizes, 0);
}

static Error checkGrid(const Manifest &manifest, const Grid &grid) {
  for (unsigned axis = 0; axis < grid.size(); ++axis) {
    char name = "xyz"[axis];
    if (grid[axis] < 0 || grid[axis] > kMaxGrid[axis])
      return makeError("the grid has {0} blocks along {1}, expected 0 to {2}",
                       grid[axis], name, kMaxGrid[axis]);
    if (grid[axis] % manifest.cluster[axis] != 0)
      return makeError("the grid has {0} blocks along {1}, expected a multiple "
                       "of the cluster's {2}",
                       grid[axis], name, manifest.cluster[axis]);
  }
  return Error::success();
}

static Error checkScalar(const Parameter &parameter, const Argument &argument) {
  if (argument.data || !argument.sizes.empty())
    return makeError("expected a scalar of type {0}, got an array",
                     parameter.elementType);
  unsigned width = getElementType(parameter).bitWidth;
  if (!llvm::isIntN(width, argument.scalar) &&
      !llvm::isUIntN(width, argument.scalar))
    return makeError("{0} does not fit {1}", argument.scalar,
                     parameter.elementType);
  int64_t value = getScalar(parameter, argument);
  if (parameter.promise && value % *parameter.promise != 0)
    return makeError("{0} breaks the promise tile.multiple_of = {1}; pass a "
                     "multiple, or compile with a weaker promise",
                     value, *parameter.promise);
  return Error::success();
}

static Error checkShape(const Parameter &parameter, const Argument &array) {
  size_t rank = parameter.sizes.size();
  if (array.sizes.size() != rank)
    return makeError("expected an array of rank {0}, got rank {1}", rank,
                     array.sizes.size());
  if (array.strides.size() != rank)
    return makeError("expected {0} strides, got {1}", rank,
                     array.strides.size());
  for (auto [dim, fixed, size] :
       llvm::enumerate(parameter.sizes, array.sizes)) {
    if (size < 0)
      return makeError("dimension {0} has the negative size {1}", dim, size);
    if (fixed && size != *fixed)
      return makeError("dimension {0} has size {1}, expected {2}", dim, size,
                       *fixed);
  }
  if (parameter.offset && array.offset != *parameter.offset)
    return makeError("the offset is {0}, expected {1}", array.offset,
                     *parameter.offset);
  return Error::success();
}

static Error checkStrides(const Parameter &parameter, const Argument &array) {
  if (isEmpty(array))
    return Error::success();
  for (unsigned dim : llvm::reverse(llvm::seq<unsigned>(array.sizes.size()))) {
    int64_t expected = getStride(parameter, array, dim);
    if (array.sizes[dim] != 1 && array.strides[dim] != expected)
      return makeError(
          "dimension {0} has a stride of {1} elements, expected {2}; {3}, or "
          "declare the memref with a strided<> layout that has '?' there",
          dim, array.strides[dim], expected,
          parameter.isContiguous ? "make the array contiguous"
                                 : "copy the array to that stride");
  }
  return Error::success();
}

/// The dimension that `tile.align` exempts: the one whose stride is 1 in the
/// type, or failing that at run time.
static std::optional<unsigned> findUnitDim(const Parameter &parameter,
                                           const Argument &array) {
  auto dims = llvm::reverse(llvm::seq<unsigned>(array.sizes.size()));
  for (unsigned dim : dims)
    if (parameter.isContiguous || parameter.strides[dim] == 1)
      return dim;
  for (unsigned dim : dims)
    if (array.strides[dim] == 1)
      return dim;
  return std::nullopt;
}

static Error checkAlignment(const Parameter &parameter, const Argument &array,
                            unsigned elementBits) {
  auto address = reinterpret_cast<uintptr_t>(array.data);
  if (elementBits > 8 && address % (elementBits / 8) != 0)
    return makeError("the address {0:x} is not aligned to the {1} bytes of {2}",
                     address, elementBits / 8, parameter.elementType);
  // Libraries give an empty array any strides, and none of them is ever used.
  if (!parameter.promise || isEmpty(array))
    return Error::success();

  WideInt alignBits = WideInt(*parameter.promise) * 8;
  auto toBytes = [](WideInt bits) { return static_cast<double>(bits) / 8; };
  WideInt baseBits = WideInt(address) * 8 + WideInt(array.offset) * elementBits;
  if (baseBits % alignBits != 0)
    return makeError("the first element lies {0} bytes past the alignment that "
                     "tile.align = {1} promises; align the array, or compile "
                     "with a weaker promise",
                     llvm::format("%.17g", toBytes(baseBits % alignBits)),
                     *parameter.promise);
  std::optional<unsigned> unitDim = findUnitDim(parameter, array);
  for (unsigned dim : llvm::seq<unsigned>(array.sizes.size())) {
    WideInt bits = WideInt(getStride(parameter, array, dim)) * elementBits;
    if (dim != unitDim && bits % alignBits != 0)
      return makeError("dimension {0} has a stride of {1} bytes, which breaks "
                       "the promise tile.align = {2}; pad the stride to a "
                       "multiple, or compile with a weaker promise",
                       dim, llvm::format("%.17g", toBytes(bits)),
                       *parameter.promise);
  }
  return Error::success();
}

static Expected<AddressRange> getAddressRange(const Argument &array,
                                              unsigned elementBits) {
  if (isEmpty(array))
    return AddressRange();
  if (!array.data)
    return makeError("expected an array, got a null pointer");
  WideInt maxReach = WideInt(kMaxReachBytes) * 8 / elementBits;
  WideInt first = array.offset, last = array.offset;
  auto isInReach = [&] { return first > -maxReach && last < maxReach; };
  for (auto [size, stride] : llvm::zip_equal(array.sizes, array.strides))
    if (isInReach())
      (stride < 0 ? first : last) += WideInt(size - 1) * stride;
  if (!isInReach())
    return makeError("the sizes and strides reach more than 2^56 bytes");
  WideInt address = reinterpret_cast<uintptr_t>(array.data);
  return AddressRange{address + (first * elementBits >> 3),
                      address + (((last + 1) * elementBits + 7) >> 3)};
}

/// Whether steps along one dimension or two lead back to the same element.
static bool repeatsElements(ArrayRef<SteppedDim> dims) {
  for (auto [index, dim] : llvm::enumerate(dims)) {
    if (dim.stride == 0)
      return true;
    for (SteppedDim other : dims.take_front(index)) {
      uint64_t unit = std::gcd(dim.stride, other.stride);
      if (other.stride / unit < dim.size && dim.stride / unit < other.size)
        return true;
    }
  }
  return false;
}

/// Accesses to different indices were taken not to meet, unless the type says
/// that they may.
static Error checkOwnOverlap(const Parameter &parameter,
                             const Argument &array) {
  if (!parameter.isWritten || parameter.isContiguous || isEmpty(array))
    return Error::success();
  SmallVector<SteppedDim> passed, declared;
  for (auto [size, stride, fixedSize, fixedStride] : llvm::zip_equal(
           array.sizes, array.strides, parameter.sizes, parameter.strides)) {
    if (size == 1)
      continue;
    passed.push_back({uint64_t(size), llvm::AbsoluteValue(stride)});
    if (fixedStride)
      declared.push_back(
          {uint64_t(fixedSize.value_or(2)), passed.back().stride});
  }
  if (!repeatsElements(passed) || repeatsElements(declared))
    return Error::success();
  return makeError("the array is written, and its strides give two indices the "
                   "same element; copy it, or write its sizes and strides in "
                   "the memref's type");
}

static Expected<AddressRange> checkArgument(const Parameter &parameter,
                                            const Argument &argument) {
  if (parameter.kind == Parameter::Kind::Scalar) {
    if (Error error = checkScalar(parameter, argument))
      return error;
    return AddressRange();
  }
  unsigned elementBits = getElementType(parameter).getStorageBits();
  if (Error error = checkShape(parameter, argument))
    return error;
  if (Error error = checkStrides(parameter, argument))
    return error;
  if (Error error = checkAlignment(parameter, argument, elementBits))
    return error;
  if (Error error = checkOwnOverlap(parameter, argument))
    return error;
  return getAddressRange(argument, elementBits);
}

static Error checkOverlap(const Manifest &manifest,
                          ArrayRef<AddressRange> ranges) {
  for (auto [written, parameter] : llvm::enumerate(manifest.parameters)) {
    if (!parameter.isWritten)
      continue;
    for (auto [other, range] : llvm::enumerate(ranges))
      if (other != written && range.overlaps(ranges[written]))
        return makeError("argument {0} of @{1} is written and overlaps "
                         "argument {2}; pass separate arrays, or compile the "
                         "kernel with tile.may_alias",
                         written, manifest.name, other);
  }
  return Error::success();
}

uint64_t tile::findPromise(const Parameter &parameter, const Argument &argument,
                           uint64_t limit) {
  ElementType type = getElementType(parameter);
  if (parameter.kind == Parameter::Kind::Scalar)
    return type.isFloat() || type.bitWidth == 1
               ? 0
               : llvm::MinAlign(getScalar(parameter, argument), limit);
  // Only the low bits matter, so these products may wrap.
  uint64_t elementBits = type.getStorageBits();
  uint64_t bits = reinterpret_cast<uintptr_t>(argument.data) * 8 +
                  argument.offset * elementBits;
  std::optional<unsigned> unitDim = findUnitDim(parameter, argument);
  for (unsigned dim : llvm::seq<unsigned>(argument.sizes.size()))
    if (dim != unitDim)
      bits |= getStride(parameter, argument, dim) * elementBits;
  return llvm::MinAlign(bits, limit * 8) / 8;
}

MutableArrayRef<uint8_t> tile::getSpannedBytes(const Parameter &parameter,
                                               const Argument &argument) {
  if (parameter.kind == Parameter::Kind::Scalar)
    return {};
  AddressRange range =
      llvm::expectedToOptional(
          getAddressRange(argument, getElementType(parameter).getStorageBits()))
          .value_or(AddressRange());
  return {reinterpret_cast<uint8_t *>(uintptr_t(range.begin)),
          size_t(range.end - range.begin)};
}

Error tile::checkLaunch(const Manifest &manifest, ArrayRef<Argument> arguments,
                        const Grid &grid) {
  if (arguments.size() != manifest.parameters.size())
    return makeError("@{0} takes {1} arguments, got {2}", manifest.name,
                     manifest.parameters.size(), arguments.size());
  SmallVector<AddressRange, 16> ranges;
  for (auto [index, parameter, argument] :
       llvm::enumerate(manifest.parameters, arguments)) {
    Expected<AddressRange> range = checkArgument(parameter, argument);
    if (!range)
      return makeError("argument {0} of @{1}: {2}", index, manifest.name,
                       toString(range.takeError()));
    ranges.push_back(*range);
  }
  if (!manifest.mayAlias)
    if (Error error = checkOverlap(manifest, ranges))
      return error;
  return checkGrid(manifest, grid);
}
