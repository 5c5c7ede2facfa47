//===- Fixtures.h - A manifest and arguments that suit it -------*- C++ -*-===//

#ifndef TILE_TEST_UNIT_RUNTIME_FIXTURES_H
#define TILE_TEST_UNIT_RUNTIME_FIXTURES_H

#include "tile/Runtime/CompiledKernel.h"
#include "tile/Runtime/Launch.h"

#include <gtest/gtest.h>

namespace tile {

/// @k(%src: memref<?x?xf16, strided<[?, 1], offset: ?>> {tile.align = 16},
///    %dst: memref<?x8xi32>, %n: i32 {tile.multiple_of = 4}),
/// with a tensor map over the first %n rows of %src.
constexpr StringRef kManifest = R"({
  "version": 1, "name": "k", "target": "sm_90a", "threads": 128,
  "shared_bytes": 65536, "cluster": [1, 1, 1], "may_alias": false,
  "parameters": [
    {"kind": "memref", "type": "f16", "sizes": [null, null],
     "strides": [null, 1], "offset": null, "contiguous": false,
     "written": false, "align": 16},
    {"kind": "memref", "type": "i32", "sizes": [null, 8], "strides": [8, 1],
     "offset": 0, "contiguous": true, "written": true},
    {"kind": "scalar", "type": "i32", "multiple_of": 4}],
  "tensor_maps": [
    {"argument": 0, "offset_bytes": ["mul", ["offset", 0], 2],
     "element_bytes": 2,
     "sizes": [["size", 0, 1], ["min", ["size", 0, 0], ["scalar", 2]]],
     "stride_bytes": [["mul", ["stride", 0, 0], 2]],
     "box": [64, 16], "element_strides": [1, 2], "swizzle_bytes": 128}]})";

inline Manifest getManifest() {
  return llvm::cantFail(Manifest::parse(kManifest));
}

inline void *toPointer(uintptr_t address) {
  return reinterpret_cast<void *>(address);
}

inline std::vector<Argument> getArguments() {
  return {{0, toPointer(0x10000), 8, {30, 100}, {104, 1}},
          {0, toPointer(0x20000), 0, {5, 8}, {8, 1}},
          {20}};
}

inline testing::AssertionResult contains(StringRef text, StringRef part) {
  if (text.contains(part))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the text is '" << text.str() << "'";
}

} // namespace tile

#define EXPECT_ERROR(error, part) EXPECT_TRUE(contains(toString(error), part))
#define EXPECT_NO_ERROR(error) EXPECT_EQ(toString(error), "")

#endif // TILE_TEST_UNIT_RUNTIME_FIXTURES_H
