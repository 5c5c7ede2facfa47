add_subdirectory(Analysis)
add_subdirectory(IR)
add_subdirectory(TransformOps)
add_subdirectory(Transforms)
