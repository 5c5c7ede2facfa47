//===- Manifest.cpp - What makes a manifest valid -------------------------===//

#include "tile/Runtime/Manifest.h"

#include "tile/Runtime/ElementType.h"
#include "tile/Support/Limits.h"

using namespace tile;

// A limit of cuTensorMapEncodeTiled.
static constexpr int64_t kMaxElementStride = 8;

static Error checkRange(StringRef what, int64_t value, int64_t max) {
  if (value >= 1 && value <= max)
    return Error::success();
  return makeError("{0} is {1}, expected 1 to {2}", what, value, max);
}

static Error verifyParameter(const Parameter &parameter) {
  Expected<ElementType> type = ElementType::get(parameter.elementType);
  if (!type)
    return type.takeError();
  if (parameter.sizes.size() != parameter.strides.size())
    return makeError("{0} sizes but {1} strides", parameter.sizes.size(),
                     parameter.strides.size());
  for (StaticValue size : parameter.sizes)
    if (size && *size < 0)
      return makeError("the size {0} is negative", *size);
  if (parameter.promise && *parameter.promise < 1)
    return makeError("the promise is {0}, expected a positive number",
                     *parameter.promise);
  return Error::success();
}

static bool isWellFormed(const HostExpr &expr, ArrayRef<Parameter> parameters) {
  using Kind = HostExpr::Kind;
  if (expr.kind == Kind::Constant)
    return true;
  if (expr.kind >= Kind::Add)
    return expr.operands.size() == 2 &&
           isWellFormed(expr.operands[0], parameters) &&
           isWellFormed(expr.operands[1], parameters);
  if (static_cast<uint64_t>(expr.value) >= parameters.size())
    return false;
  const Parameter &parameter = parameters[expr.value];
  if (parameter.kind == Parameter::Kind::Scalar)
    return expr.kind == Kind::Scalar;
  return expr.kind == Kind::Offset ||
         (expr.kind != Kind::Scalar && expr.dim < parameter.sizes.size());
}

static bool hasFormat(const TensorMap &map) {
  switch (map.format) {
  case TensorMap::Format::Unsigned:
    return true;
  case TensorMap::Format::Signed:
    return map.elementBytes >= 4;
  case TensorMap::Format::Float:
    return map.elementBytes == 2 || map.elementBytes == 4;
  case TensorMap::Format::BFloat:
    return map.elementBytes == 2;
  }
  return false;
}

static Error verifyBox(const TensorMap &map) {
  if (!llvm::is_contained({1u, 2u, 4u, 8u}, map.elementBytes))
    return makeError("an element has {0} bytes, expected 1, 2, 4 or 8",
                     map.elementBytes);
  if (!hasFormat(map))
    return makeError("no element of {0} bytes has that format",
                     map.elementBytes);
  if (!llvm::is_contained({0u, 32u, 64u, 128u}, map.swizzleBytes))
    return makeError("the swizzle spans {0} bytes, expected 0, 32, 64 or 128",
                     map.swizzleBytes);
  for (int64_t extent : map.box)
    if (Error error = checkRange("a box extent", extent, kMaxTmaBoxExtent))
      return error;
  for (int64_t step : map.elementStrides)
    if (Error error = checkRange("an element stride", step, kMaxElementStride))
      return error;
  int64_t rowBytes = map.box.front() * map.elementBytes;
  if (rowBytes % kTmaChunkBytes != 0)
    return makeError("a box row has {0} bytes, expected a multiple of {1}",
                     rowBytes, kTmaChunkBytes);
  if (map.swizzleBytes && rowBytes > map.swizzleBytes)
    return makeError("a box row has {0} bytes, more than the swizzle's {1}",
                     rowBytes, map.swizzleBytes);
  return Error::success();
}

static Error verifyTensorMap(const TensorMap &map,
                             ArrayRef<Parameter> parameters) {
  if (map.argument >= parameters.size() ||
      parameters[map.argument].kind != Parameter::Kind::Memref)
    return makeError("argument {0} is not a memref", map.argument);
  size_t rank = map.sizes.size();
  if (Error error = checkRange("the rank", rank, kMaxTmaRank))
    return error;
  if (map.strideBytes.size() != rank - 1 || map.box.size() != rank ||
      map.elementStrides.size() != rank)
    return makeError("rank {0} takes {1} strides, {0} box extents and {0} "
                     "element strides, not {2}, {3} and {4}",
                     rank, rank - 1, map.strideBytes.size(), map.box.size(),
                     map.elementStrides.size());
  auto isValid = [&](const HostExpr &e) { return isWellFormed(e, parameters); };
  if (!isValid(map.offsetBytes) || !llvm::all_of(map.sizes, isValid) ||
      !llvm::all_of(map.strideBytes, isValid))
    return makeError("an expression reads what no argument has");
  return verifyBox(map);
}

Error Manifest::verify() const {
  if (Error error =
          checkRange("the thread count", numThreads, kMaxThreadsPerBlock))
    return error;
  if (llvm::is_contained(cluster, 0u))
    return makeError("a cluster extent is 0, expected a positive number");
  uint64_t numBlocks = 1;
  for (unsigned extent : cluster)
    if ((numBlocks *= extent) > kMaxBlocksPerCluster)
      return makeError(
          "a cluster has {0} x {1} x {2} blocks, expected at most {3}",
          cluster[0], cluster[1], cluster[2], kMaxBlocksPerCluster);
  for (auto [index, parameter] : llvm::enumerate(parameters))
    if (Error error = verifyParameter(parameter))
      return makeError("parameter {0}: {1}", index, toString(std::move(error)));
  for (auto [index, map] : llvm::enumerate(tensorMaps))
    if (Error error = verifyTensorMap(map, parameters))
      return makeError("tensor map {0}: {1}", index,
                       toString(std::move(error)));
  return Error::success();
}
