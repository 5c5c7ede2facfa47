// The softmax of each row of an f16 matrix, with no layout written.
//
// A block takes one row, so the grid is the number of rows. A row must fit in
// the tile; what is missing of 4096 columns reads as -inf and adds nothing.
//
//   tile-run softmax.mlir --grid 3 --arg random:3x1000 --arg zeros:3x1000 --check

!array = memref<?x?xf16>
!narrow = tensor<4096xf16>
!row = tensor<4096xf32>

gpu.module @kernels {
  gpu.func @softmax(%src: !array {tile.align = 16}, %dst: !array {tile.align = 16})
      kernel attributes {tile.num_warps = 4} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1.0 : f32
    %lowest = arith.constant 0xFC00 : f16
    %i = gpu.block_id x
    %loaded = tile.load %src[%i, %c0] fill %lowest : !array -> !narrow
    %x = arith.extf %loaded : !narrow to !row

    %max = tile.reduce %x along 0 : !row -> f32 {
    ^bb0(%a: f32, %b: f32):
      %larger = arith.maxnumf %a, %b : f32
      tile.yield %larger : f32
    }
    %maxes = tensor.splat %max : !row
    %shifted = arith.subf %x, %maxes : !row
    %powers = math.exp %shifted : !row
    %sum = tile.reduce %powers along 0 : !row -> f32 {
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b : f32
      tile.yield %both : f32
    }

    %scale = arith.divf %one, %sum : f32
    %scales = tensor.splat %scale : !row
    %y = arith.mulf %powers, %scales : !row
    %result = arith.truncf %y : !row to !narrow
    tile.store %result, %dst[%i, %c0] : !narrow -> !array
    gpu.return
  }
}
