//===- CompiledKernel.h - A kernel ready to load ----------------*- C++ -*-===//

#ifndef TILE_RUNTIME_COMPILEDKERNEL_H
#define TILE_RUNTIME_COMPILEDKERNEL_H

#include "tile/Runtime/Manifest.h"

namespace tile {

/// All that a launch needs. Its file form is called a bundle.
struct CompiledKernel {
  static constexpr uint32_t kBundleVersion = 1;

  Manifest manifest;
  std::string ptx;
  /// May be empty; the driver then compiles the PTX.
  std::string cubin;

  void writeBundle(llvm::raw_ostream &os) const;

  /// Refuses a damaged bundle, and a newer version by name.
  static Expected<CompiledKernel> readBundle(StringRef bytes);

  /// Whether `bytes` start as a bundle of any version does.
  static bool isBundle(StringRef bytes);
};

} // namespace tile

#endif // TILE_RUNTIME_COMPILEDKERNEL_H
