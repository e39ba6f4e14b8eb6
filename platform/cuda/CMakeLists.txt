if(NOT CUDAToolkit_FOUND)
  return()
endif()

warpline_allow_any_enum_value()

include(libraries/Names.cmake)

# As in an installation. For a build tree's users, lib/ has links to them too.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpline)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
file(CREATE_LINK libcuda.so.1 ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcuda.so SYMBOLIC)  # For -lcuda.
foreach(file IN ITEMS libwarpline-cuda.so libcudart.so.13 libcudart.so.12 libcuda.so.1 libcuda.so)
  file(CREATE_LINK warpline/${file} ${PROJECT_BINARY_DIR}/lib/${file} SYMBOLIC)
endforeach()

warpline_library(cuda PUBLIC warpline::runtime
                 PRIVATE PkgConfig::zstd PkgConfig::lz4 PkgConfig::elf fmt::fmt ${CMAKE_DL_LIBS})
target_include_directories(warpline_cuda SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS} ${CMAKE_CURRENT_BINARY_DIR})

# One shared library holds the simulator and every call, so that a process has one GPU whichever APIs it uses.
file(GLOB call_sources CONFIGURE_DEPENDS api/*.cpp cuda12/*.cpp driver_api/*.cpp)
warpline_core_library(warpline-cuda ${call_sources})

list(FILTER call_sources INCLUDE REGEX "_in_stream\\.cpp$")
add_library(cuda_per_thread OBJECT ${call_sources})
target_compile_definitions(cuda_per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
target_link_libraries(cuda_per_thread PUBLIC warpline::cuda fmt::fmt)

target_link_libraries(warpline-cuda PRIVATE cuda_per_thread ${CMAKE_CURRENT_BINARY_DIR}/revisions.ld)
set_source_files_properties(driver_api/contexts.cpp driver_api/functions.cpp
                            PROPERTIES COMPILE_OPTIONS -Wno-deprecated-declarations)
set_target_properties(cuda_per_thread PROPERTIES CXX_VISIBILITY_PRESET default)

warpline_thin_library(cudart13 warpline-cuda cudart 13 LINKER:--default-symver)
warpline_thin_library(cudart12 warpline-cuda cudart 12 LINKER:--default-symver)
warpline_thin_library(cuda_driver warpline-cuda cuda 1)
add_custom_target(cudart)
add_dependencies(cudart cudart13 cudart12 cuda_driver)
