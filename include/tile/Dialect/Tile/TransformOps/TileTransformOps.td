//===- TileTransformOps.td - Ops for the transform dialect -*- tablegen -*-===//

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// These ops may replace anything within a kernel. So they consume the kernel's
// handle, which invalidates the handles into it, and give a new one.
class Tile_TransformOp<string mnemonic>
    : Op<Transform_Dialect, "tile." # mnemonic, [
        DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
        DeclareOpInterfaceMethods<TransformOpInterface>]> {
  let cppNamespace = "::tile::transform_ops";
  let results = (outs TransformHandleTypeInterface:$result);
}

defvar Tile_KernelsHelp = "kernels, or modules that hold them";

def SplitDotOp : Tile_TransformOp<"split_dot"> {
  let summary = "Cuts dots, and what feeds them, into slices";
  let description = [{
    Gives each of `dots` the option `split`, and runs `tile-split-dot` on the
    kernels. Fails silenceably, with nothing changed, if one is no `tile.dot`
    within them or if `split` does not divide it.

    ```mlir
    %new = transform.tile.split_dot %dots by [1, 1, 4] in %kernels
        : (!transform.any_op, !transform.any_op) -> !transform.any_op
    ```
  }];
  let arguments = (ins
    Arg<TransformHandleTypeInterface, "the dots to cut">:$dots,
    Arg<TransformHandleTypeInterface, Tile_KernelsHelp>:$kernels,
    Arg<I64ArrayAttr, "the pieces along M, N and K">:$split
  );
  let assemblyFormat = [{
    $dots `by` $split `in` $kernels attr-dict `:`
    functional-type(operands, results)
  }];
}

def LegalizeSlicesOp : Tile_TransformOp<"legalize_slices"> {
  let summary = "Reshapes layouts until each slice is a choice of registers";
  let description = [{
    Runs `tile-legalize-slices` and `tile-remove-conversions` on the kernels.

    ```mlir
    %new = transform.tile.legalize_slices %kernels : (!transform.any_op) -> !transform.any_op
    ```
  }];
  let arguments = (ins
    Arg<TransformHandleTypeInterface, Tile_KernelsHelp>:$kernels
  );
  let assemblyFormat =
      "$kernels attr-dict `:` functional-type(operands, results)";
}

def PipelineOp : Tile_TransformOp<"pipeline"> {
  let summary = "Turns the loads of loops into rings of stages";
  let description = [{
    Gives each of `loops` the attribute `tile.stages`, and runs `tile-pipeline`
    on the kernels. That also takes their other loops with a dot, unless those
    have `tile.stages = 1`. Fails silenceably, with nothing changed, if one is no
    `scf.for` within the kernels or cannot have so many stages.

    ```mlir
    %new = transform.tile.pipeline %loops stages 3 in %kernels
        : (!transform.any_op, !transform.any_op) -> !transform.any_op
    ```
  }];
  let arguments = (ins
    Arg<TransformHandleTypeInterface, "the loops to pipeline">:$loops,
    Arg<TransformHandleTypeInterface, Tile_KernelsHelp>:$kernels,
    Arg<I64Attr, "the depth of their rings">:$stages
  );
  let assemblyFormat = [{
    $loops `stages` $stages `in` $kernels attr-dict `:`
    functional-type(operands, results)
  }];
}
