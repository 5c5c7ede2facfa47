tile_tablegen(tile/Conversion/ToTile/Passes.td
  tile/Conversion/ToTile/Passes.h.inc -gen-pass-decls -name ToTile)

# Only two files include upstream headers that are not precompiled.
tile_add_library(TileToTile MLIR
  Contraction.cpp
  FromLinalg.cpp
  FromVector.cpp
  TileBuilder.cpp
  ToTile.cpp

  USES
  TileDialect
)
