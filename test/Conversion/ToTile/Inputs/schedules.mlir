module attributes {transform.with_named_sequence} {
  transform.named_sequence @tiled(%root: !transform.any_op {transform.readonly}) {
    %whole = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %part, %loops:2 = transform.structured.tile_using_for %whole tile_sizes [64, 0, 32]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }

  transform.named_sequence @vectorized(%root: !transform.any_op {transform.readonly}) {
    transform.include @tiled failures(propagate) (%root) : (!transform.any_op) -> ()
    %kernel = transform.structured.match ops{["gpu.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.vectorize_children_and_apply_patterns %kernel : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
