//===- Plugin.cpp - The dialect and its passes for mlir-opt ---------------===//

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "tile/Compiler/Pipeline.h"
#include "tile/Dialect/Tile/IR/TileDialect.h"
#include "tile/Dialect/Tile/TransformOps/Extension.h"

using namespace mlir;

/// The dialect plugin brings the passes too.
extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TileLayout", TILE_VERSION,
          [](DialectRegistry *registry) {
            registry->insert<tile::TileDialect>();
            tile::registerTransformDialectExtension(*registry);
            tile::registerPasses();
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TileLayout", TILE_VERSION,
          tile::registerPasses};
}
