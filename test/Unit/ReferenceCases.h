//===- ReferenceCases.h - Answers computed by other tools -------*- C++ -*-===//

#ifndef TILE_TEST_UNIT_REFERENCECASES_H
#define TILE_TEST_UNIT_REFERENCECASES_H

#include "tile/Support/LLVM.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"

#include <cstdlib>

/// Skips the test where there is no reference data.
#define TILE_REQUIRE_REFERENCE()                                               \
  if (!std::getenv("TILE_REFERENCE_DIR"))                                      \
  GTEST_SKIP() << "TILE_REFERENCE_DIR is not set"

namespace tile::test {

/// The object on each line of the reference file `name`. Fails the test if
/// there is none.
inline std::vector<llvm::json::Object> readReferenceCases(StringRef name) {
  std::vector<llvm::json::Object> cases;
  if (auto file = llvm::MemoryBuffer::getFile(
          Twine(std::getenv("TILE_REFERENCE_DIR")) + "/" + name))
    for (StringRef line : llvm::split((*file)->getBuffer().trim(), '\n'))
      cases.push_back(*llvm::cantFail(llvm::json::parse(line)).getAsObject());
  EXPECT_FALSE(cases.empty()) << "cannot read " << name.str();
  return cases;
}

} // namespace tile::test

#endif // TILE_TEST_UNIT_REFERENCECASES_H
