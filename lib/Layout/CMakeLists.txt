tile_add_library(TileLayout
  BitMatrix.cpp
  SharedLayout.cpp
  Subspace.cpp
  ThreadLayout.cpp
  TileShape.cpp
)
