// RUN: tile-opt %s --convert-to-tile --split-input-file --verify-diagnostics

gpu.module @kernels {
  gpu.func @kernel(%a: memref<?x?xf32>) kernel {
    // expected-error @+1 {{expected a static shape, got 'memref<?x?xf32>'; cut the op into tiles}}
    linalg.matmul ins(%a, %a : memref<?x?xf32>, memref<?x?xf32>) outs(%a : memref<?x?xf32>)
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%a: memref<?xf32>, %x: f32, %i: index) kernel {
    // expected-error @+1 {{expected a static shape, got 'vector<[4]xf32>'}}
    %v = vector.broadcast %x : f32 to vector<[4]xf32>
    vector.transfer_write %v, %a[%i] : vector<[4]xf32>, memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%a: memref<f32>, %x: f32) kernel {
    // expected-error @+1 {{'vector<f32>' is no tile: expected at least 1 dimension}}
    %v = vector.broadcast %x : f32 to vector<f32>
    vector.transfer_write %v, %a[] : vector<f32>, memref<f32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%a: memref<?xf32>, %x: f32, %i: index) kernel {
    %v = vector.transfer_read %a[%i], %x : memref<?xf32>, vector<2xf32>
    // expected-error @+1 {{cannot convert 'vector.shuffle' to tile ops: it has no counterpart}}
    %w = vector.shuffle %v, %v [1, 0] : vector<2xf32>, vector<2xf32>
    vector.transfer_write %w, %a[%i] : vector<2xf32>, memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%a: memref<?xf32>, %x: f32, %i: index) kernel {
    %v = vector.transfer_read %a[%i], %x : memref<?xf32>, vector<8xf32>
    // expected-error @+1 {{expected a constant position}}
    %y = vector.extract %v[%i] : f32 from vector<8xf32>
    memref.store %y, %a[%i] : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%a: memref<?xf32>, %x: f32, %i: index) kernel {
    %v = vector.transfer_read %a[%i], %x : memref<?xf32>, vector<8xf32>
    // expected-error @+1 {{expected the kind add, got mul}}
    %y = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
        iterator_types = ["reduction"], kind = #vector.kind<mul>} %v, %v, %x : vector<8xf32>, vector<8xf32> into f32
    memref.store %y, %a[%i] : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%a: memref<?xf32>, %x: f32, %i: index) kernel {
    %t = tile.load %a[%i] : memref<?xf32> -> tensor<64xf32>
    // expected-error @+1 {{expected an unmasked window within the tensor}}
    %v = vector.transfer_read %t[%i], %x : tensor<64xf32>, vector<8xf32>
    vector.transfer_write %v, %a[%i] : vector<8xf32>, memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%a: memref<?xvector<4xf32>>, %x: f32, %i: index) kernel {
    %v = vector.broadcast %x : f32 to vector<2x4xf32>
    // expected-error @+1 {{expected an array of scalars}}
    vector.transfer_write %v, %a[%i] : vector<2x4xf32>, memref<?xvector<4xf32>>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%a: memref<10xf32>, %w: memref<3xf32>, %b: memref<8xf32>) kernel {
    // expected-error @+1 {{expected a loop of its own for each dimension of operand 0}}
    linalg.conv_1d ins(%a, %w : memref<10xf32>, memref<3xf32>) outs(%b : memref<8xf32>)
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%a: memref<8x8xf32>, %b: memref<8xf32>) kernel {
    // expected-error @+1 {{expected each output to be updated by one associative arith op}}
    linalg.reduce { arith.subf } ins(%a : memref<8x8xf32>) outs(%b : memref<8xf32>) dimensions = [1]
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%a: memref<8x8xf32>, %b: memref<8x8xf32>) kernel {
    // expected-error @+1 {{it is not a structured op}}
    linalg.softmax dimension(1) ins(%a : memref<8x8xf32>) outs(%b : memref<8x8xf32>)
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{expected a memref or a scalar as argument 1, got 'vector<8xf32>'}}
  gpu.func @kernel(%a: memref<?xf32>, %v: vector<8xf32>, %i: index) kernel {
    vector.transfer_write %v, %a[%i] : vector<8xf32>, memref<?xf32>
    gpu.return
  }
}

// -----

// expected-remark @+1 {{@host is not converted, since it is not known to describe a whole block}}
func.func @host(%a: memref<8xf32>, %b: memref<8xf32>) {
  linalg.copy ins(%a : memref<8xf32>) outs(%b : memref<8xf32>)
  return
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%a: memref<8xvector<4xf32>>, %i: index, %j: index) kernel {
    // expected-error @+1 {{expected an array of scalars, got 'memref<8xvector<4xf32>>'}}
    %v = vector.load %a[%i] : memref<8xvector<4xf32>>, vector<4xf32>
    vector.store %v, %a[%j] : memref<8xvector<4xf32>>, vector<4xf32>
    gpu.return
  }
}
