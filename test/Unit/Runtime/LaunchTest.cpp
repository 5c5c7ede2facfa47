//===- LaunchTest.cpp - Argument checks and parameters --------------------===//

#include "Runtime/Fixtures.h"

using namespace tile;
using Kind = HostExpr::Kind;

namespace {
struct Launch : testing::Test {
  Error check() { return checkLaunch(manifest, arguments, grid); }
  auto resolve() {
    return resolveTensorMap(manifest.tensorMaps[0], manifest, arguments);
  }
  Expected<int64_t> compute(Kind kind, int64_t lhs, int64_t rhs) {
    return evaluate(
        {kind, 0, 0, {{Kind::Constant, lhs}, {Kind::Constant, rhs}}}, manifest,
        arguments);
  }

  Manifest manifest = getManifest();
  std::vector<Argument> arguments = getArguments();
  Argument &src = arguments[0], &dst = arguments[1], &count = arguments[2];
  Grid grid = {4, 2, 1};
};
} // namespace

TEST_F(Launch, FlattensInUpstreamsOrder) {
  count.scalar = -4;
  EXPECT_NO_ERROR(check());
  EXPECT_EQ(
      flattenArguments(manifest, arguments),
      (SmallVector<uint64_t>{0x10000, 0x10000, 8, 30, 100, 104, 1, 0x20000,
                             0x20000, 0, 5, 8, 8, 1, 0xfffffffc}));
}

TEST_F(Launch, RefusesEachBrokenAssumption) {
  auto checkWith = [&](auto &field, std::decay_t<decltype(field)> value) {
    std::swap(field, value);
    Error error = check();
    field = value;
    return error;
  };
  EXPECT_ERROR(checkWith(src.sizes, {3}), "rank 2, got rank 1");
  EXPECT_ERROR(checkWith(src.strides, {1}), "expected 2 strides");
  EXPECT_ERROR(checkWith(src.sizes, {-1, 3}), "negative size");
  EXPECT_ERROR(checkWith(dst.sizes, {5, 7}), "has size 7, expected 8");
  EXPECT_ERROR(checkWith(dst.offset, 1), "the offset is 1, expected 0");
  EXPECT_ERROR(checkWith(dst.strides, {16, 1}), "make the array contiguous");
  EXPECT_ERROR(checkWith(src.strides, {208, 2}), "2 elements, expected 1");
  EXPECT_ERROR(checkWith(dst.data, toPointer(0x20002)), "the 4 bytes of i32");
  EXPECT_ERROR(checkWith(dst.data, nullptr), "null pointer");
  EXPECT_ERROR(checkWith(src.offset, 9), "lies 2 bytes past");
  EXPECT_ERROR(checkWith(src.strides, {100, 1}), "a stride of 200 bytes");
  EXPECT_ERROR(checkWith(src.sizes, {INT64_MAX, INT64_MAX}), "reach more");
  EXPECT_ERROR(checkWith(count.scalar, 6), "tile.multiple_of = 4");
  EXPECT_ERROR(checkWith(count.scalar, 1ll << 32), "does not fit i32");
  EXPECT_ERROR(checkWith(count.sizes, {1}), "argument 2 of @k: expected a sc");
  EXPECT_ERROR(checkWith(grid, {1, 65536, 1}), "along y, expected 0 to 65535");
  EXPECT_ERROR(checkWith(grid, {-1, 1, 1}), "-1 blocks along x");
  EXPECT_ERROR(checkWith(manifest.cluster, {3, 1, 1}), "the cluster's 3");
  arguments.pop_back();
  EXPECT_ERROR(check(), "takes 3 arguments, got 2");
}

TEST_F(Launch, RefusesOverlapToTheByte) {
  uintptr_t srcEnd = 0x10000 + 2 * (8 + 29 * 104 + 100);
  dst.data = toPointer(srcEnd);
  EXPECT_NO_ERROR(check());
  dst.data = toPointer(srcEnd - 4);
  EXPECT_ERROR(check(), "argument 1 of @k is written and overlaps argument 0");
  src.strides[0] = -104;
  EXPECT_NO_ERROR(check());
  dst.data = toPointer(0x10000 - 1000);
  EXPECT_ERROR(check(), "overlaps");
  manifest.mayAlias = true;
  EXPECT_NO_ERROR(check());
}

TEST_F(Launch, RefusesAWrittenArrayThatOverlapsItself) {
  Parameter &parameter = manifest.parameters[1];
  parameter.isContiguous = false;
  parameter.strides = {std::nullopt, std::nullopt};
  parameter.promise.reset();
  auto checkStrides = [&](int64_t row, int64_t column) {
    dst.strides = {row, column};
    return check();
  };
  // The array is 5x8.
  EXPECT_NO_ERROR(checkStrides(8, 1));
  EXPECT_NO_ERROR(checkStrides(-1, 5));
  EXPECT_NO_ERROR(checkStrides(2, 5));
  EXPECT_ERROR(checkStrides(0, 1), "two indices the same element");
  EXPECT_ERROR(checkStrides(7, -1), "two indices the same element");
  EXPECT_ERROR(checkStrides(6, 4), "two indices the same element");
  parameter.strides = {7, 1};
  EXPECT_NO_ERROR(checkStrides(7, 1));
  parameter.sizes[1].reset();
  EXPECT_ERROR(checkStrides(7, 1), "two indices the same element");
  parameter.isWritten = false;
  EXPECT_NO_ERROR(checkStrides(7, 1));
}

TEST_F(Launch, AcceptsEmptyArraysAndGrids) {
  src = {0, nullptr, 0, {0, 8}, {8, 1}};
  dst = {0, nullptr, 0, {0, 8}, {1, 1}};
  grid = {0, 1, 1};
  EXPECT_NO_ERROR(check());
  EXPECT_FALSE(cantFail(resolve()));
}

TEST_F(Launch, ReplacesAStrideThatMovesNothing) {
  dst.sizes[0] = 1;
  dst.strides[0] = 999;
  EXPECT_NO_ERROR(check());
  EXPECT_EQ(flattenArguments(manifest, arguments)[12], 8u);
}

TEST_F(Launch, ExemptsOnlyOneUnitStrideFromThePromise) {
  src.sizes[1] = 1;
  src.strides = {1, 1};
  EXPECT_ERROR(check(), "dimension 0 has a stride of 2 bytes");
  manifest.parameters[0].strides[1].reset();
  src.strides = {1, 32};
  EXPECT_NO_ERROR(check());
}

TEST_F(Launch, CountsPackedElementsInBits) {
  manifest.parameters[0].elementType = "i4";
  src.offset = 32;
  src.strides[0] = 128;
  EXPECT_NO_ERROR(check());
  src.offset = 33;
  EXPECT_ERROR(check(), "lies 0.5 bytes past");
}

TEST_F(Launch, EvaluatesWithoutOverflow) {
  EXPECT_EQ(cantFail(compute(Kind::Sub, 2, 5)), -3);
  EXPECT_EQ(cantFail(compute(Kind::Div, -7, 2)), -3);
  EXPECT_EQ(cantFail(compute(Kind::Rem, -7, 2)), -1);
  EXPECT_EQ(cantFail(compute(Kind::Max, -7, 2)), 2);
  EXPECT_EQ(cantFail(compute(Kind::Rem, INT64_MIN, -1)), 0);
  EXPECT_ERROR(compute(Kind::Add, INT64_MAX, 1).takeError(), "overflow");
  EXPECT_ERROR(compute(Kind::Div, INT64_MIN, -1).takeError(), "overflow");
  EXPECT_ERROR(compute(Kind::Rem, 1, 0).takeError(), "division by zero");
}

TEST_F(Launch, ResolvesTensorMaps) {
  ResolvedTensorMap expected{toPointer(0x10010), 2,      {100, 20}, {208},
                             {64, 16},           {1, 2}, 128};
  EXPECT_TRUE(cantFail(resolve()) == expected);
  count.scalar = 0xfffffffc;
  EXPECT_FALSE(cantFail(resolve()));
  count.scalar = 4;
  src.strides[0] = 1ll << 39;
  EXPECT_FALSE(cantFail(resolve()));
  src.strides[0] = 511;
  EXPECT_ERROR(resolve().takeError(), "a stride is 1022 bytes");
  src.offset = 1;
  EXPECT_ERROR(resolve().takeError(), "starts 2 bytes past");
}
