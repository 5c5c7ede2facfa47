add_subdirectory(Layout)
add_subdirectory(Support)
add_subdirectory(Run)
