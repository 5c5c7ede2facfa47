//===- LLVM.h - LLVM's vocabulary types in the tile namespace ---*- C++ -*-===//

#ifndef TILE_SUPPORT_LLVM_H
#define TILE_SUPPORT_LLVM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace tile {

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
using llvm::function_ref;
using llvm::MutableArrayRef;
using llvm::SmallVector;
using llvm::SmallVectorImpl;
using llvm::StringRef;
using llvm::Twine;

/// An error whose message is `formatv(format, args...)`.
template <typename... Args>
Error makeError(const char *format, Args &&...args) {
  return llvm::createStringError(
      formatv(format, std::forward<Args>(args)...).str());
}

} // namespace tile

#endif // TILE_SUPPORT_LLVM_H
