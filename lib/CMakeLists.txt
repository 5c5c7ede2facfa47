add_subdirectory(CAPI)
add_subdirectory(Hardware)
add_subdirectory(Layout)
add_subdirectory(Runtime)
