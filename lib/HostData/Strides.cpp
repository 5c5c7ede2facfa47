//===- Strides.cpp - Strides that suit a memref ---------------------------===//

#include "Strides.h"

using namespace tile;

/// Sums are made in doubles, which are exact up to here and never overflow.
static constexpr double kMaxReach = 0x1p46;

static Error checkSizes(const Parameter &parameter, ArrayRef<int64_t> sizes) {
  if (sizes.size() != parameter.sizes.size())
    return makeError("expected an array of rank {0}, got rank {1}",
                     parameter.sizes.size(), sizes.size());
  double count = 1;
  for (auto [dim, fixed, size] : llvm::enumerate(parameter.sizes, sizes)) {
    if (size < 0 || (fixed && size != *fixed))
      return makeError("dimension {0} has size {1}, expected {2}", dim, size,
                       fixed ? std::to_string(*fixed) : "0 or more");
    count *= std::max<int64_t>(size, 1);
  }
  if (count > kMaxReach)
    return makeError("the array has more than 2^46 elements");
  return Error::success();
}

/// A contiguous memref fixes every stride once the sizes are known.
static SmallVector<StaticValue> getFixedStrides(const Parameter &parameter,
                                                ArrayRef<int64_t> sizes) {
  SmallVector<StaticValue> strides(ArrayRef(parameter.strides));
  if (!parameter.isContiguous)
    return strides;
  int64_t stride = 1;
  for (size_t dim = sizes.size(); dim-- > 0; stride *= sizes[dim])
    strides[dim] = stride;
  return strides;
}

/// Nests the dynamic dimensions, the last one innermost, each beneath the first
/// fixed stride that leaves room for it. Clears `pitch` once it is used.
static Error chooseDynamicStrides(MutableArrayRef<StaticValue> strides,
                                  ArrayRef<int64_t> sizes, ElementType type,
                                  std::optional<int64_t> &pitch) {
  auto getExtent = [&](size_t dim) { return std::max<double>(sizes[dim], 1); };
  SmallVector<std::pair<double, size_t>> fixed;
  for (auto [dim, stride] : llvm::enumerate(strides))
    if (stride)
      fixed.emplace_back(std::abs(static_cast<double>(*stride)), dim);
  llvm::sort(fixed, std::greater<>());

  bool hasUnitStride = llvm::is_contained(strides, 1);
  double perByte = type.isPacked() ? 8 / type.bitWidth : 1;
  double span = 1;
  for (size_t dim = sizes.size(); dim-- > 0;) {
    if (strides[dim])
      continue;
    auto getStride = [&] {
      if (!hasUnitStride)
        return span;
      return pitch ? *pitch : std::ceil(span / perByte) * perByte;
    };
    while (!fixed.empty() &&
           fixed.back().first < getStride() * getExtent(dim)) {
      auto [stride, inner] = fixed.pop_back_val();
      span += stride * (getExtent(inner) - 1);
    }
    double stride = getStride();
    if (stride < span)
      return makeError("a pitch of {0} elements is less than the {1:f0} that "
                       "it steps over",
                       *pitch, span);
    span = stride * getExtent(dim);
    strides[dim] = static_cast<int64_t>(std::min(stride, 2 * kMaxReach));
    if (std::exchange(hasUnitStride, true))
      pitch.reset();
  }
  return Error::success();
}

Expected<Argument> tile::chooseView(const Parameter &parameter,
                                    ElementType type, ArrayRef<int64_t> sizes,
                                    const Placement &placement) {
  if (Error error = checkSizes(parameter, sizes))
    return error;
  SmallVector<StaticValue> strides = getFixedStrides(parameter, sizes);
  std::optional<int64_t> pitch = placement.pitch;
  if (Error error = chooseDynamicStrides(strides, sizes, type, pitch))
    return error;
  if (pitch && !llvm::is_contained(strides, pitch))
    return makeError("the memref's type leaves no stride open for a pitch of "
                     "{0}; declare it with a layout such as strided<[?, 1]>",
                     *pitch);

  Argument view;
  view.offset = parameter.offset.value_or(placement.offset);
  double reach = std::abs(static_cast<double>(view.offset)) +
                 std::abs(static_cast<double>(placement.offset));
  for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    view.sizes.push_back(size);
    view.strides.push_back(*stride);
    reach += std::abs(static_cast<double>(*stride)) * std::max<double>(size, 1);
  }
  if (reach > kMaxReach)
    return makeError("the strides and offset reach past 2^46 elements");
  return view;
}
