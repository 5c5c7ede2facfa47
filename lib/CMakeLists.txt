add_subdirectory(Hardware)
add_subdirectory(Layout)
