//===- TileAttrs.td - Layout attributes --------------------*- tablegen -*-===//

#ifndef TILE_ATTRS_TD
#define TILE_ATTRS_TD

include "mlir/IR/AttrTypeBase.td"
include "tile/Dialect/Tile/IR/TileDialect.td"

def Tile_ThreadLayoutAttrInterface : AttrInterface<"ThreadLayoutAttr"> {
  let cppNamespace = "::tile";
  let description = [{
    An attribute that spreads a tile over threads. It stands as the encoding of
    a `tensor`.
  }];
  let methods = [
    InterfaceMethod<"The layout of a tile of `shape`, or why there is none.",
      "::llvm::Expected<::tile::ThreadLayout>", "getThreadLayout",
      (ins "const ::tile::TileShape &":$shape)>
  ];
}

def Tile_SharedLayoutAttrInterface : AttrInterface<"SharedLayoutAttr"> {
  let cppNamespace = "::tile";
  let description = [{
    An attribute that places a buffer's elements in shared memory.
  }];
  let methods = [
    InterfaceMethod<[{
        The layout of a buffer of `shape`, or why there is none. If that has
        more dimensions than the attribute describes, the first ones count the
        stages of a ring.
      }], "::llvm::Expected<::tile::SharedLayout>", "getSharedLayout",
      (ins "const ::tile::TileShape &":$shape, "unsigned":$elementBits)>
  ];
}

#endif // TILE_ATTRS_TD
