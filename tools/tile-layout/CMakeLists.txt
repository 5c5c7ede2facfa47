# Loading the shared LLVM would take longer than most answers do, and only its
# Support library is needed.
tile_add_executable(tile-layout
  tile-layout.cpp

  USES
  TileLayoutTool
  ${LLVM_LIBRARY_DIR}/libLLVMSupport.a
  ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a
)
target_link_options(tile-layout PRIVATE LINKER:--as-needed,--gc-sections)
