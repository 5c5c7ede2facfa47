// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected tile.num_warps to be a power of two from 1 to 32, got 3}}
func.func private @f() attributes {tile.num_warps = 3}

// -----

// expected-error @below {{expected tile.num_warps to be a power of two from 1 to 16, got 32}}
func.func private @f() attributes {tile.num_warps = 32, tile.warp_size = 64}

// -----

// expected-error @below {{expected tile.num_warps to be a power of two from 1 to 32, got "4"}}
func.func private @f() attributes {tile.num_warps = "4"}

// -----

// expected-error @below {{expected tile.warp_size to be 32 or 64, got 16}}
func.func private @f() attributes {tile.warp_size = 16}

// -----

// expected-error @below {{expected tile.num_warps on a function, got it on 'builtin.module'}}
module attributes {tile.num_warps = 4} {}

// -----

// expected-error @below {{expected tile.may_alias to be without a value}}
func.func private @f() attributes {tile.may_alias = false}

// -----

// expected-error @below {{expected tile.keep to be without a value, got 1}}
func.func private @f() attributes {tile.keep = 1}

// -----

// expected-error @below {{expected tile.manifest to be a dictionary}}
func.func private @f() attributes {tile.manifest = 1}

// -----

// expected-error @below {{expected tile.buffers to be an array}}
func.func private @f() attributes {tile.buffers = 1}

// -----

// expected-error @below {{expected tile.buffer to be a buffer's index, got -1}}
func.func private @f() attributes {tile.buffer = -1}

// -----

// expected-error @below {{expected tile.shared_bytes to be a number of bytes, got -1}}
func.func private @f() attributes {tile.shared_bytes = -1}

// -----

// expected-error @below {{expected tile.stages on an scf.for, got it on 'func.func'}}
func.func private @f() attributes {tile.stages = 2}

// -----

func.func @no_stages(%i: index) {
  // expected-error @below {{expected tile.stages to be an integer of at least 1, got 0}}
  scf.for %j = %i to %i step %i {} {tile.stages = 0}
  return
}

// -----

// expected-error @below {{expected tile.target to be a string such as "sm_90a", got 90}}
module attributes {tile.target = 90} {}

// -----

func.func @target_on_op() {
  // expected-error @below {{expected tile.target on a module}}
  %k = tile.no_token {tile.target = "sm_80"}
  return
}

// -----

// expected-error @below {{expected tile.align on an argument of a kernel}}
func.func private @f() attributes {tile.align = 16}

// -----

// expected-error @below {{unknown attribute 'tile.numwarps'; expected tile.num_warps}}
func.func private @f() attributes {tile.numwarps = 4}

// -----

// expected-error @below {{unknown attribute 'tile.alignment' on argument 0}}
func.func private @f(memref<?xf32> {tile.alignment = 16})

// -----

// expected-error @below {{expected tile.align to be a power of two from 1 to 1048576, got 12}}
func.func private @f(memref<?xf32> {tile.align = 12})

// -----

// expected-error @below {{expected tile.align on a memref, but argument 0 is 'index'}}
func.func private @f(index {tile.align = 16})

// -----

// expected-error @below {{expected tile.multiple_of on an integer, but argument 0 is 'f32'}}
func.func private @f(f32 {tile.multiple_of = 4})

// -----

// expected-error @below {{expected tile.multiple_of to be an integer of at least 1, got 0}}
func.func private @f(i32 {tile.multiple_of = 0})
