//===- Demo.td - A dialect with one layout and one op ------*- tablegen -*-===//

include "mlir/IR/AttrTypeBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tile/Dialect/Tile/IR/TileInterfaces.td"

def Demo_Dialect : Dialect {
  let name = "demo";
  let cppNamespace = "::demo";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
}

def Demo_RowsAttr : AttrDef<Demo_Dialect, "Rows", [
    DeclareAttrInterfaceMethods<Tile_ThreadLayoutAttrInterface>]> {
  let mnemonic = "rows";
  let summary = "a layout in which each thread holds whole rows";
  let parameters = (ins "unsigned":$numWarps);
  let assemblyFormat = "`<` $numWarps `>`";
}

def Demo_SortRowsOp : Op<Demo_Dialect, "sort_rows", [
    Pure, DeclareOpInterfaceMethods<Tile_ForeignOpInterface,
        ["getDemandedOperandLayout", "getDemandedResultLayout"]>]> {
  let summary = "Sorts each row of a tile";
  let arguments = (ins 2DTensorOf<[I32]>:$source);
  let results = (outs 2DTensorOf<[I32]>:$result);
}
