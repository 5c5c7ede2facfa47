# Each tool is a thin main over a library.
add_subdirectory(tile-layout)
add_subdirectory(pack)
add_subdirectory(tile-run)
add_subdirectory(tile-opt)
add_subdirectory(tile-compile)
add_subdirectory(plugin)
add_subdirectory(tile-fuzz)
add_subdirectory(tile-lsp-server)
