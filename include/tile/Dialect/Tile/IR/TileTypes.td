//===- TileTypes.td - Buffers and tokens -------------------*- tablegen -*-===//

#ifndef TILE_TYPES_TD
#define TILE_TYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinTypeInterfaces.td"
include "tile/Dialect/Tile/IR/TileDialect.td"

def Tile_SharedType : TypeDef<Tile_Dialect, "Shared", [ShapedTypeInterface]> {
  let mnemonic = "shared";
  let summary = "buffer in shared memory";
  let description = [{
    A buffer in shared memory, or a view of one:

    ```mlir
    !tile.shared<64x64xf16>
    !tile.shared<3x64x64xf16, #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>>
    ```

    A layout with one dimension fewer than the buffer describes one stage of a
    ring. The addresses of a view follow the allocation that it views, so a
    view may leave its layout out.
  }];
  let parameters = (ins
    ArrayRefParameter<"int64_t">:$shape,
    "::mlir::Type":$elementType,
    OptionalParameter<"::mlir::Attribute">:$layout
  );
  let builders = [
    TypeBuilderWithInferredContext<(ins "::llvm::ArrayRef<int64_t>":$shape,
        "::mlir::Type":$elementType, CArg<"::mlir::Attribute", "{}">:$layout), [{
      return $_get(elementType.getContext(), shape, elementType, layout);
    }]>
  ];
  let extraClassDeclaration = [{
    bool hasRank() const { return true; }
    ::mlir::ShapedType cloneWith(std::optional<::llvm::ArrayRef<int64_t>> shape,
                                 ::mlir::Type elementType) const {
      return get(shape.value_or(getShape()), elementType, getLayout());
    }
  }];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Tile_TokenType : TypeDef<Tile_Dialect, "Token"> {
  let mnemonic = "token";
  let summary = "token of an asynchronous copy";
  let description = [{
    Stands for a copy in flight. It may pass through `scf` ops, and is waited on
    at most once.
  }];
}

def Tile_Tile : Type<AnyRankedTensor.predicate, "tile",
                     "::mlir::RankedTensorType">;
def Tile_TileOrBuffer : AnyTypeOf<[Tile_Tile, Tile_SharedType],
                                  "tile or buffer", "::mlir::ShapedType">;

#endif // TILE_TYPES_TD
