tile_add_library(TileHostData
  Compare.cpp
  Generate.cpp
  HostArray.cpp
  Npy.cpp
  NpyHeader.cpp
  Scalar.cpp
  Strides.cpp

  USES
  TileRuntime
)
