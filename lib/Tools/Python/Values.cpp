//===- Values.cpp - From Python's values to a kernel's --------------------===//

#include "Values.h"

#include "tile/Runtime/ElementType.h"
#include "llvm/ADT/APFloat.h"

using namespace tile;
using llvm::APFloat;

static bool isArray(const TileBridgeValue &value) {
  return value.kind == TileBridgeArray || value.kind == TileBridgeReadOnlyArray;
}

static Expected<int64_t> convertFloat(const TileBridgeValue &value,
                                      ElementType type) {
  APFloat number(value.real);
  if (value.kind != TileBridgeReal) {
    number = APFloat(APFloat::IEEEquad());
    number.convertFromAPInt(llvm::APInt(64, value.integer),
                            value.kind == TileBridgeSigned,
                            APFloat::rmNearestTiesToEven);
  }
  const llvm::fltSemantics &format = *type.semantics;
  bool isLost = false;
  bool fits = (!number.isNaN() || APFloat::semanticsHasNaN(format)) &&
              (!number.isInfinity() || APFloat::semanticsHasInf(format)) &&
              (!number.isNegative() || APFloat::semanticsHasSignedRepr(format));
  if (!fits || number.convert(format, APFloat::rmNearestTiesToEven, &isLost) &
                   APFloat::opOverflow)
    return makeError("the number does not fit {0}", type.name);
  return number.bitcastToAPInt().getZExtValue();
}

/// A signless integer may be written with either sign, which `checkLaunch`
/// sees to. The others must hold the very number.
static Expected<int64_t> convertInteger(const TileBridgeValue &value,
                                        StringRef name, unsigned width) {
  bool isHuge = value.kind == TileBridgeUnsigned;
  bool fits = !isHuge || width == 64;
  if (name == "index" || name.starts_with("si"))
    fits = !isHuge && llvm::isIntN(width, value.integer);
  else if (name.starts_with("ui"))
    fits =
        (isHuge || value.integer >= 0) && llvm::isUIntN(width, value.integer);
  if (fits)
    return value.integer;
  return makeError("{0} does not fit {1}",
                   isHuge ? std::to_string(uint64_t(value.integer))
                          : std::to_string(value.integer),
                   name);
}

static Expected<int64_t> convertScalar(const TileBridgeValue &value,
                                       const Parameter &parameter,
                                       ElementType type) {
  if (isArray(value))
    return makeError("expected a scalar of type {0}, got an array", type.name);
  if (type.isFloat())
    return convertFloat(value, type);
  if (value.kind == TileBridgeReal)
    return makeError("expected an integer of type {0}, got a float", type.name);
  return convertInteger(value, parameter.elementType, type.bitWidth);
}

/// Turns the bytes that `array` counts into elements, `perByte` to each.
static Error unpack(const Parameter &parameter, int64_t perByte,
                    Argument &array) {
  size_t packed = array.sizes.size() - 1;
  for (auto [dim, stride] : llvm::enumerate(parameter.strides))
    if (stride == 1)
      packed = dim;
  if (array.strides[packed] != 1 && array.sizes[packed] > 1 &&
      !llvm::is_contained(array.sizes, 0))
    return makeError("dimension {0} holds packed elements, so it needs a "
                     "stride of 1 byte, got {1}",
                     packed, array.strides[packed]);
  array.strides[packed] = 1;
  for (size_t dim : llvm::seq(array.sizes.size())) {
    int64_t &count = dim == packed ? array.sizes[dim] : array.strides[dim];
    if (llvm::MulOverflow(count, perByte, count))
      return makeError("the array has more than 2^63 elements");
  }
  // A static extent may end within the last byte.
  if (StaticValue fixed = parameter.sizes[packed];
      fixed && llvm::alignTo(*fixed, perByte) == uint64_t(array.sizes[packed]))
    array.sizes[packed] = *fixed;
  return Error::success();
}

static Error convertArray(const TileBridgeValue &value,
                          const Parameter &parameter, ElementType type,
                          Argument &array) {
  if (!isArray(value))
    return makeError("expected an array of {0}, got a scalar", type.name);
  if (value.kind == TileBridgeReadOnlyArray && parameter.isWritten)
    return makeError("the kernel writes this array, but it is read-only");
  if (value.rank != parameter.sizes.size())
    return makeError("expected an array of rank {0}, got rank {1}",
                     parameter.sizes.size(), value.rank);
  array.sizes.append(value.sizes, value.sizes + value.rank);
  array.strides.append(value.strides, value.strides + value.rank);

  // The kernel adds its static offset to the pointer that it gets.
  array.offset = parameter.offset.value_or(0);
  int64_t offsetBits = uint64_t(array.offset) * type.getStorageBits();
  if (offsetBits % 8)
    return makeError("the memref's offset of {0} is not at a whole byte",
                     array.offset);
  array.data = static_cast<char *>(value.data) - offsetBits / 8;
  if (!type.isPacked() || !value.rank)
    return Error::success();
  return unpack(parameter, 8 / type.bitWidth, array);
}

Error python::convertValues(const Manifest &signature,
                            const TileBridgeLaunch &launch,
                            SmallVectorImpl<Argument> &arguments) {
  if (launch.numValues != signature.parameters.size())
    return makeError("@{0} takes {1} arguments, got {2}", signature.name,
                     signature.parameters.size(), launch.numValues);
  for (auto [index, parameter] : llvm::enumerate(signature.parameters)) {
    const TileBridgeValue &value = launch.values[index];
    ElementType type = cantFail(ElementType::get(parameter.elementType));
    Argument &argument = arguments.emplace_back();
    if (Error error = parameter.kind == Parameter::Kind::Scalar
                          ? convertScalar(value, parameter, type)
                                .moveInto(argument.scalar)
                          : convertArray(value, parameter, type, argument))
      return makeError("argument {0} of @{1}: {2}", index, signature.name,
                       toString(std::move(error)));
  }
  return Error::success();
}
