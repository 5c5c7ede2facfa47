//===- PipelinePasses.td - Passes that copy ahead ----------*- tablegen -*-===//

#ifndef TILE_PIPELINE_PASSES_TD
#define TILE_PIPELINE_PASSES_TD

include "mlir/Pass/PassBase.td"

def StageLoadsPass : Pass<"tile-stage-loads"> {
  let summary = "Sends loads through shared memory";
  let description = [{
    A staged `tile.load` becomes a `tile.alloc`, a `tile.async_copy`, a wait and
    a `tile.local_load` in the load's layout. Neighbouring copies share a wait.
    Transposes and slices of a tile without a layout become views of its buffer.

    A load is staged if it reaches an operand of a dot, or if its loop has a
    `tile.stages` above 1 and it can start early. Outside a loop that will be
    pipelined, a small tile that only scales an operand is not. Nor is a load
    with `tile.keep`, one too narrow for cp.async, one that would not fit, or,
    unless its loop asks, one whose written layout reaches the dot unconverted.

    A buffer that is allocated before such a loop, and that each trip overwrites
    before it reads it, moves into the loop.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

def PipelinePass : Pass<"tile-pipeline"> {
  let summary = "Turns the copies of a loop into rings of stages";
  let description = [{
    Pipelines each `scf.for` that has a `tile.stages` above 1, or that has none
    and holds a dot. Its loads are staged first if they have no layouts yet.

    A copy joins if each trip waits for it, its buffer holds nothing from an
    earlier trip, no trip writes what a later copy reads, and its operands
    follow from the counter, carried scalars and unwritten memory. The buffer
    becomes a ring of `n` stages. A loop before starts the copies of the first
    `n - 1` trips. Each trip then waits for its own, and refills the stage that
    the trip before it read. The scalars run ahead as values of their own, with
    a flag that turns false past the last trip and skips copies and loads.

    With wgmma the refills follow the dots. A sum that only mma.sync dots add to
    is cut along K instead: each piece's operands are read before the piece
    before it is multiplied, across the back edge too, and the refills stand
    between the pieces.
  }];
  let dependentDialects = ["::tile::TileDialect"];
}

#endif // TILE_PIPELINE_PASSES_TD
