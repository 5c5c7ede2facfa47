//===- Bytecode.h - The version in the dialect's bytecode -------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_IR_BYTECODE_H
#define TILE_LIB_DIALECT_TILE_IR_BYTECODE_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace tile {

/// Stamps bytecode with the dialect's version, and refuses a newer one. Types
/// and attributes are stored as their text.
struct TileBytecodeInterface : mlir::BytecodeDialectInterface {
  /// Raise it with any change that an older reader would misread, and keep
  /// reading what test/Compatibility holds.
  static constexpr uint64_t kVersion = 1;

  explicit TileBytecodeInterface(mlir::Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(mlir::DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kVersion);
  }

  std::unique_ptr<mlir::DialectVersion>
  readVersion(mlir::DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (mlir::failed(reader.readVarInt(version)))
      return nullptr;
    if (version <= kVersion)
      return std::make_unique<mlir::DialectVersion>();
    reader.emitError() << "the bytecode has version " << version
                       << " of the tile dialect, and this TileLayout reads up "
                          "to version "
                       << kVersion << "; upgrade it, or pass the IR as text";
    return nullptr;
  }
};

} // namespace tile

#endif // TILE_LIB_DIALECT_TILE_IR_BYTECODE_H
