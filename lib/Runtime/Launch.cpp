//===- Launch.cpp - From arguments to kernel parameters -------------------===//

#include "tile/Runtime/Launch.h"

#include "KernelView.h"
#include "tile/Support/Limits.h"

using namespace tile;

static constexpr int64_t kMaxMapSize = INT32_MAX;
static constexpr int64_t kMaxMapStride = (int64_t(1) << 40) - 1;

SmallVector<uint64_t, 48> tile::flattenArguments(const Manifest &manifest,
                                                 ArrayRef<Argument> arguments) {
  SmallVector<uint64_t, 48> values;
  for (auto [parameter, argument] :
       llvm::zip_equal(manifest.parameters, arguments)) {
    if (parameter.kind == Parameter::Kind::Scalar) {
      values.push_back(argument.scalar &
                       llvm::maxUIntN(getElementType(parameter).bitWidth));
      continue;
    }
    values.append(2, reinterpret_cast<uintptr_t>(argument.data));
    values.push_back(argument.offset);
    llvm::append_range(values, argument.sizes);
    for (unsigned dim = 0; dim < argument.sizes.size(); ++dim)
      values.push_back(getStride(parameter, argument, dim));
  }
  return values;
}

static Expected<WideInt> apply(HostExpr::Kind kind, WideInt lhs, WideInt rhs) {
  switch (kind) {
  case HostExpr::Kind::Add:
    return lhs + rhs;
  case HostExpr::Kind::Sub:
    return lhs - rhs;
  case HostExpr::Kind::Mul:
    return lhs * rhs;
  case HostExpr::Kind::Min:
    return std::min(lhs, rhs);
  case HostExpr::Kind::Max:
    return std::max(lhs, rhs);
  default:
    if (rhs == 0)
      return makeError("the arguments lead to a division by zero");
    return kind == HostExpr::Kind::Div ? lhs / rhs : lhs % rhs;
  }
}

Expected<int64_t> tile::evaluate(const HostExpr &expr, const Manifest &manifest,
                                 ArrayRef<Argument> arguments) {
  switch (expr.kind) {
  case HostExpr::Kind::Constant:
    return expr.value;
  case HostExpr::Kind::Scalar:
    return getScalar(manifest.parameters[expr.value], arguments[expr.value]);
  case HostExpr::Kind::Offset:
    return arguments[expr.value].offset;
  case HostExpr::Kind::Size:
    return arguments[expr.value].sizes[expr.dim];
  case HostExpr::Kind::Stride:
    return getStride(manifest.parameters[expr.value], arguments[expr.value],
                     expr.dim);
  default:
    break;
  }
  Expected<int64_t> lhs = evaluate(expr.operands[0], manifest, arguments);
  if (!lhs)
    return lhs;
  Expected<int64_t> rhs = evaluate(expr.operands[1], manifest, arguments);
  if (!rhs)
    return rhs;
  Expected<WideInt> result = apply(expr.kind, *lhs, *rhs);
  if (!result)
    return result.takeError();
  if (*result < INT64_MIN || *result > INT64_MAX)
    return makeError("the arguments lead to an overflow of 64 bits, from {0} "
                     "and {1}",
                     *lhs, *rhs);
  return static_cast<int64_t>(*result);
}

static Error checkTmaChunkBytes(const ResolvedTensorMap &map) {
  if (auto excess = reinterpret_cast<uintptr_t>(map.base) % kTmaChunkBytes)
    return makeError("the view starts {0} bytes past a multiple of {1}; align "
                     "it, or copy without TMA",
                     excess, kTmaChunkBytes);
  for (int64_t stride : map.strideBytes)
    if (stride % kTmaChunkBytes != 0)
      return makeError("a stride is {0} bytes, not a multiple of {1}; pad it, "
                       "or copy without TMA",
                       stride, kTmaChunkBytes);
  return Error::success();
}

Expected<std::optional<ResolvedTensorMap>>
tile::resolveTensorMap(const TensorMap &map, const Manifest &manifest,
                       ArrayRef<Argument> arguments) {
  auto refuse = [&](Error error) {
    return makeError("argument {0} of @{1}: cannot make a tensor map: {2}",
                     map.argument, manifest.name, toString(std::move(error)));
  };
  bool isUsed = true;
  auto evaluateAll = [&](ArrayRef<HostExpr> exprs, int64_t max,
                         SmallVectorImpl<int64_t> &values) -> Error {
    for (const HostExpr &expr : exprs) {
      if (Error error = evaluate(expr, manifest, arguments)
                            .moveInto(values.emplace_back()))
        return error;
      isUsed &= values.back() >= 1 && values.back() <= max;
    }
    return Error::success();
  };

  ResolvedTensorMap resolved;
  if (Error error = evaluateAll(map.sizes, kMaxMapSize, resolved.sizes))
    return refuse(std::move(error));
  if (Error error =
          evaluateAll(map.strideBytes, kMaxMapStride, resolved.strideBytes))
    return refuse(std::move(error));
  if (!isUsed)
    return std::nullopt;

  Expected<int64_t> offset = evaluate(map.offsetBytes, manifest, arguments);
  if (!offset)
    return refuse(offset.takeError());
  resolved.base = reinterpret_cast<void *>(
      reinterpret_cast<uintptr_t>(arguments[map.argument].data) + *offset);
  resolved.elementBytes = map.elementBytes;
  llvm::append_range(resolved.box, map.box);
  llvm::append_range(resolved.elementStrides, map.elementStrides);
  resolved.swizzleBytes = map.swizzleBytes;
  resolved.format = map.format;
  if (Error error = checkTmaChunkBytes(resolved))
    return refuse(std::move(error));
  return resolved;
}
