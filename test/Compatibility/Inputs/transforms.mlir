module attributes {transform.with_named_sequence} {
  transform.named_sequence @steps(%arg0: !transform.any_op {transform.consumed}, %arg1: !transform.any_op {transform.readonly}, %arg2: !transform.any_op {transform.readonly}) {
    %0 = transform.tile.split_dot %arg1 by [1, 1, 4] in %arg0 : (!transform.any_op, !transform.any_op) -> !transform.any_op
    %1 = transform.tile.legalize_slices %0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.tile.pipeline %arg2 stages 3 in %1 : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield 
  }
}

