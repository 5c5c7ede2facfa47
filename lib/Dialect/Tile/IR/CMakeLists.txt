set(ir tile/Dialect/Tile/IR)
tile_tablegen(${ir}/TileDialect.td ${ir}/TileDialect.h.inc -gen-dialect-decls)
tile_tablegen(${ir}/TileDialect.td ${ir}/TileDialect.cpp.inc -gen-dialect-defs)
tile_tablegen(${ir}/TileTypes.td ${ir}/TileTypes.h.inc -gen-typedef-decls)
tile_tablegen(${ir}/TileTypes.td ${ir}/TileTypes.cpp.inc -gen-typedef-defs)
tile_tablegen(${ir}/TileAttrs.td ${ir}/TileAttrs.h.inc -gen-attrdef-decls)
tile_tablegen(${ir}/TileAttrs.td ${ir}/TileAttrs.cpp.inc -gen-attrdef-defs)
tile_tablegen(${ir}/TileAttrs.td ${ir}/TileLayoutAttr.h.inc
  -gen-attr-interface-decls)
tile_tablegen(${ir}/TileAttrs.td ${ir}/TileLayoutAttr.cpp.inc
  -gen-attr-interface-defs)
tile_tablegen(${ir}/TileInterfaces.td ${ir}/TileAttrInterfaces.h.inc
  -gen-attr-interface-decls)
tile_tablegen(${ir}/TileInterfaces.td ${ir}/TileAttrInterfaces.cpp.inc
  -gen-attr-interface-defs)
tile_tablegen(${ir}/TileInterfaces.td ${ir}/TileForeignOp.h.inc
  -gen-op-interface-decls)
tile_tablegen(${ir}/TileInterfaces.td ${ir}/TileForeignOp.cpp.inc
  -gen-op-interface-defs)
tile_tablegen(${ir}/TileOps.td ${ir}/TileEnums.h.inc -gen-enum-decls)
tile_tablegen(${ir}/TileOps.td ${ir}/TileEnums.cpp.inc -gen-enum-defs)
tile_tablegen(${ir}/TileOpBase.td ${ir}/TileOpInterfaces.h.inc
  -gen-op-interface-decls)
tile_tablegen(${ir}/TileOpBase.td ${ir}/TileOpInterfaces.cpp.inc
  -gen-op-interface-defs)
tile_tablegen(${ir}/TileOps.td ${ir}/TileOps.h.inc -gen-op-decls)
tile_tablegen(${ir}/TileOps.td ${ir}/TileOps.cpp.inc -gen-op-defs)

tile_add_library(TileDialect MLIR
  BufferOps.cpp
  CastOps.cpp
  Clusters.cpp
  CombineOps.cpp
  DotOp.cpp
  Folding.cpp
  MaskedOps.cpp
  NarrowTypes.cpp
  ShapeOps.cpp
  GlobalOps.cpp
  Kernel.cpp
  PrintFormat.cpp
  OpRules.cpp
  TileDialect.cpp
  Layouts.cpp
  Subviews.cpp
  TileAttrs.cpp
  TileInterfaces.cpp
  TileOps.cpp
  TileTypes.cpp
  ValueOps.cpp
  Verify.cpp
  WarpGroupOps.cpp

  USES
  TileLayout
)
