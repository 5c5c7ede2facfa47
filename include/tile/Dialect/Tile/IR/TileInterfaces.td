//===- TileInterfaces.td - How other dialects join in ------*- tablegen -*-===//

#ifndef TILE_INTERFACES_TD
#define TILE_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Tile_ThreadLayoutAttrInterface : AttrInterface<"ThreadLayoutAttr"> {
  let cppNamespace = "::tile";
  let description = [{
    An attribute, of any dialect, that spreads a tile over threads. It stands as
    the encoding of a `tensor`.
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
    An attribute, of any dialect, that places a buffer's elements in shared
    memory. It stands as the layout of a `!tile.shared`.
  }];
  let methods = [
    InterfaceMethod<[{
        The layout of a buffer of `shape`, or why there is none. If that has
        one dimension more than the attribute describes, the first counts the
        stages of a ring.
      }], "::llvm::Expected<::tile::SharedLayout>", "getSharedLayout",
      (ins "const ::tile::TileShape &":$shape, "unsigned":$elementBits)>
  ];
}

def Tile_ForeignOpInterface : OpInterface<"ForeignOp"> {
  let cppNamespace = "::tile";
  let description = [{
    An op of another dialect that takes or gives tiles. All threads of the block
    execute it together. It has no regions, and takes no buffers or tokens.

    The op may demand a layout of any of its tiles, and the passes convert to
    and from that. Its other tiles must have one shape, and get one layout of
    the compiler's choice. Its verifier must accept tiles in any layout or none.
  }];
  let methods = [
    InterfaceMethod<"The layout that the tile `use` must have, or null.",
      "::mlir::Attribute", "getDemandedOperandLayout",
      (ins "::mlir::OpOperand &":$use), [{}], [{ return {}; }]>,
    InterfaceMethod<"The layout that the tile `result` must have, or null.",
      "::mlir::Attribute", "getDemandedResultLayout",
      (ins "::mlir::OpResult":$result), [{}], [{ return {}; }]>
  ];
}

#endif // TILE_INTERFACES_TD
