//===- TileAttrs.td - Layout attributes --------------------*- tablegen -*-===//

#ifndef TILE_ATTRS_TD
#define TILE_ATTRS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/TensorEncoding.td"
include "tile/Dialect/Tile/IR/TileDialect.td"
include "tile/Dialect/Tile/IR/TileInterfaces.td"

def Tile_LayoutAttrInterface : AttrInterface<"LayoutAttr"> {
  let cppNamespace = "::tile";
  let description = [{
    A layout of one of the named kinds. Its grammar, its rules and its meaning
    are those of its `LayoutSpec`.
  }];
  let methods = [
    InterfaceMethod<"The kind and its fields.", "const ::tile::LayoutSpec &",
      "getSpec">
  ];
}

def Tile_SpecParameter : AttrParameter<"::tile::LayoutSpec", "the fields",
                                       "const ::tile::LayoutSpec &">;

// An attribute that holds a `name # Spec`. With an `alias`, it is printed once
// at the top of a file under that name.
class Tile_LayoutAttr<string name, string kind, AttrInterface interface,
                      code methods, string alias>
    : AttrDef<Tile_Dialect, name, [
        Tile_LayoutAttrInterface, OpAsmAttrInterface,
        DeclareAttrInterfaceMethods<interface>,
        DeclareAttrInterfaceMethods<VerifiableTensorEncoding>]> {
  let mnemonic = kind;
  let parameters = (ins Tile_SpecParameter:$spec);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = "using Spec = " # name # "Spec;" # [{
    const Spec &getFields() const { return std::get<Spec>(getSpec()); }
    ::mlir::OpAsmAliasResult getAlias(::llvm::raw_ostream &os) const;
  }];
  let extraClassDefinition = methods # [{
    Attribute $cppClass::parse(AsmParser &parser, Type) {
      return parseLayoutAttr(parser, getMnemonic());
    }
    void $cppClass::print(AsmPrinter &printer) const {
      printLayoutAttr(printer, *this);
    }
    LogicalResult $cppClass::verify(EmitError emitError, LayoutSpec spec) {
      return verifyLayoutAttr(emitError, spec, getMnemonic());
    }
    LogicalResult $cppClass::verifyEncoding(ArrayRef<int64_t> shape, Type,
                                            EmitError emitError) const {
      return verifyTileLayout(emitError, *this, shape);
    }
    OpAsmAliasResult $cppClass::getAlias(raw_ostream &os) const {
      return printAlias(os, "}] # alias # [{");
    }
  }];
}

class Tile_ThreadLayout<string name, string kind, string alias = "">
    : Tile_LayoutAttr<name, kind, Tile_ThreadLayoutAttrInterface, [{
    Expected<ThreadLayout>
    $cppClass::getThreadLayout(const TileShape &shape) const {
      return toThreadLayout(getSpec(), shape);
    }
  }], alias>;
class Tile_SharedLayout<string name, string kind>
    : Tile_LayoutAttr<name, kind, Tile_SharedLayoutAttrInterface, [{
    Expected<SharedLayout>
    $cppClass::getSharedLayout(const TileShape &shape, unsigned bits) const {
      return toBufferLayout(getSpec(), shape, bits);
    }
  }], "shared">;

def Tile_BlockedAttr : Tile_ThreadLayout<"Blocked", "blocked", "blocked"> {
  let summary = "a box of elements for each thread";
  let description = [{
    A warp's threads form a grid of boxes, and the warps a grid of those.
    `order[0]` is the fastest dimension of all three. The whole repeats over a
    larger tile in further registers, and holds replicas of a smaller one.

    ```mlir
    #tile.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
    ```
  }];
}

def Tile_MmaAttr : Tile_ThreadLayout<"Mma", "nvidia_mma", "mma"> {
  let summary = "the accumulator of mma.sync (version 2) or wgmma (version 3)";
  let description = [{
    ```mlir
    #tile.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
    ```
  }];
}

def Tile_DotOperandAttr : Tile_ThreadLayout<"DotOperand", "dot_op"> {
  let summary = "operand A (0) or B (1) of a dot";
  let description = [{
    `parent` is the accumulator's layout, and `kWidth` the adjacent elements
    along K that a thread holds.

    ```mlir
    #tile.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>
    ```
  }];
}

def Tile_SliceAttr : Tile_ThreadLayout<"Slice", "slice"> {
  let summary = "what is left of a layout without one dimension";
  let description = [{
    ```mlir
    #tile.slice<{dim = 1, parent = #blocked}>
    ```
  }];
}

def Tile_LinearAttr : Tile_ThreadLayout<"Linear", "linear", "linear"> {
  let summary = "any thread layout, by its matrix";
  let description = [{
    Each basis is the coordinate that one bit of the register, lane or warp
    index XORs in.

    ```mlir
    #tile.linear<{register = [[0, 1]], lane = [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]], warp = [[8, 0], [0, 0]], block = []}>
    ```
  }];
}

def Tile_SwizzledAttr : Tile_SharedLayout<"Swizzled", "swizzled_shared"> {
  let summary = "rows whose groups of elements are permuted by an XOR";
  let description = [{
    Rows run along `order[0]`. The index of each group of `vec` elements is
    XORed with `row / perPhase % maxPhase`.

    ```mlir
    #tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
    ```
  }];
}

def Tile_NvmmaAttr : Tile_SharedLayout<"Nvmma", "nvmma_shared"> {
  let summary = "what TMA writes and wgmma reads";
  let description = [{
    ```mlir
    #tile.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
    ```
  }];
}

def Tile_SharedLinearAttr : Tile_SharedLayout<"SharedLinear", "shared_linear"> {
  let summary = "any shared layout without gaps, by its matrix";
  let description = [{
    Each basis is the coordinate that one bit of the offset XORs in. The piece
    that they span repeats over a larger buffer, along `order[0]` first.

    ```mlir
    #tile.shared_linear<{offset = [[0, 1], [0, 2], [1, 0], [2, 1]]}, alignment = 16>
    ```
  }];
}

def Tile_PaddedAttr : Tile_SharedLayout<"Padded", "padded_shared"> {
  let summary = "a shared layout with gaps";
  let description = [{
    `64:+8` leaves 8 elements unused after every 64.

    ```mlir
    #tile.padded_shared<[64:+8] {order = [1, 0], shape = [64, 64]}>
    ```
  }];
}

def Tile_CuteAttr : Tile_SharedLayout<"Cute", "cute"> {
  let summary = "a shared layout in CuTe's notation";
  let description = [{
    The layout counts elements, and repeats over the buffer as `tile_to_shape`
    repeats it.

    ```mlir
    #tile.cute<"Sw<3,3,3> o (8,64):(64,1)">
    ```
  }];
}

#endif // TILE_ATTRS_TD
