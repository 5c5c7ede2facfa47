//===- Plugin.cpp - The dialect and its passes for mlir-opt ---------------===//

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "tile/Compiler/Pipeline.h"
#include "tile/Dialect/Tile/IR/TileDialect.h"
#include "tile/Dialect/Tile/TransformOps/Extension.h"

using namespace mlir;

/// The dialect plugin brings the passes too, so both may be loaded.
static void registerPassesOnce() {
  static bool isRegistered = false;
  if (!std::exchange(isRegistered, true))
    tile::registerPasses();
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TileLayout", TILE_VERSION,
          [](DialectRegistry *registry) {
            registry->insert<tile::TileDialect>();
            tile::registerTransformDialectExtension(*registry);
            registerPassesOnce();
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TileLayout", TILE_VERSION,
          registerPassesOnce};
}
