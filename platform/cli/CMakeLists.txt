warpline_library(cli PUBLIC warpline::report PRIVATE PkgConfig::elf fmt::fmt)
set_source_files_properties(nvcc.cpp PROPERTIES
  COMPILE_DEFINITIONS WARPLINE_NVCC="$<$<BOOL:${CUDAToolkit_FOUND}>:${CUDAToolkit_NVCC_EXECUTABLE}>")

add_library(warpline-redirect MODULE redirect.c)
target_link_options(warpline-redirect PRIVATE -fno-sanitize=all)  # It is loaded before any sanitizer could be.
target_compile_options(warpline-redirect PRIVATE -fno-sanitize=all)

add_executable(warpline main.cpp)
target_link_libraries(warpline PRIVATE warpline::cli CLI11::CLI11 fmt::fmt)
target_link_options(warpline PRIVATE LINKER:--as-needed)  # It reads the modules' configs, but never simulates.
target_compile_definitions(warpline PRIVATE WARPLINE_VERSION="${PROJECT_VERSION}")
add_dependencies(warpline warpline-redirect)
