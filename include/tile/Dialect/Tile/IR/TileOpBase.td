//===- TileOpBase.td - What the tile ops share -------------*- tablegen -*-===//

#ifndef TILE_OP_BASE_TD
#define TILE_OP_BASE_TD

include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tile/Dialect/Tile/IR/TileTypes.td"

def Tile_GlobalAccessOpInterface : OpInterface<"GlobalAccessOp"> {
  let cppNamespace = "::tile";
  let description = [{
    An op that moves a tile-shaped window of a memref. The indices name the
    window's first element, and a tile of lower rank spans the last dimensions.
  }];
  let methods = [
    InterfaceMethod<"The array in global memory.",
      "::mlir::TypedValue<::mlir::MemRefType>", "getMemref">,
    InterfaceMethod<"An index for each dimension of the memref.",
      "::mlir::Operation::operand_range", "getIndices">,
    InterfaceMethod<"The tile or buffer at the other end.",
      "::mlir::Value", "getLocal">
  ];
}

def Tile_MaskedAccessOpInterface : OpInterface<"MaskedAccessOp"> {
  let cppNamespace = "::tile";
  let description = [{
    A global access in which other tiles choose the rows or the elements.
  }];
  let methods = [
    InterfaceMethod<"What each row adds to the index of the first, or null.",
      "::mlir::Value", "getRowTile">,
    InterfaceMethod<"Which elements take part, or null for all.",
      "::mlir::Value", "getMaskTile">
  ];
}

def Tile_ScratchOpInterface : OpInterface<"ScratchOp"> {
  let cppNamespace = "::tile";
  let description = [{
    An op on tiles that may pass data between warps. It then writes its scratch,
    synchronises the block, and reads it. `tile-expand-conversions` supplies the
    buffer.
  }];
  let methods = [
    InterfaceMethod<"The buffer, or null.",
      "::mlir::TypedValue<::tile::SharedType>", "getScratch">,
    InterfaceMethod<"The operand that holds it.",
      "::mlir::MutableOperandRange", "getScratchMutable">
  ];
}

// An op that is pure unless it has `tile.keep` or touches a buffer.
class Tile_ValueOp<string mnemonic, list<Trait> traits = []>
    : Tile_Op<mnemonic, traits # [
        DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
        DeclareOpInterfaceMethods<ConditionallySpeculatable>]> {
  let hasVerifier = 1;
}

defvar Tile_Scratch =
  Arg<Optional<Tile_SharedType>, "bytes to stage the data in">;

// An op that moves a window between `$memref` and the value named `local`.
class Tile_GlobalAccessOp<string mnemonic, string local,
                          list<Trait> traits = []>
    : Tile_Op<mnemonic, traits # [Tile_GlobalAccessOpInterface]> {
  let extraClassDeclaration =
      "::mlir::Value getLocal() { return get" # local # "(); }";
  let hasVerifier = 1;
}

def Tile_FillIsElement : OptionalTypesMatchWith<
  "the fill value is an element of the memref", "memref", "fill",
  "::llvm::cast<::mlir::ShapedType>($_self).getElementType()">;

defvar Tile_Indices =
  Arg<Variadic<Index>, "the window's first element; may lie outside">;
defvar Tile_Fill =
  Arg<Optional<AnyType>, "what elements outside the memref read as">;
defvar Tile_Condition = Arg<Optional<I1>, "false skips the copy">;

#endif // TILE_OP_BASE_TD
