# Read as llama.cpp's project starts, in the build for a bundle.

# Only llama.cpp's own tools use this library, which is a third of the build.
set(LLAMA_BUILD_COMMON OFF)

file(GLOB notices "${PROJECT_SOURCE_DIR}/LICENSE" "${PROJECT_SOURCE_DIR}/licenses/*")
install(FILES ${notices} DESTINATION llama_cpp/licenses)
