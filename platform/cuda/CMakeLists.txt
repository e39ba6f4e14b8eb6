if(NOT CUDAToolkit_FOUND)
  return()
endif()

# The names to export and the names of the errors come from the toolkit.
function(warpline_write_list file macro names)
  list(REMOVE_DUPLICATES names)
  list(TRANSFORM names REPLACE "^.*[ \t](_*cuda[A-Za-z0-9_]+).*$" "${macro}(\\1)")
  list(JOIN names "\n" lines)
  file(CONFIGURE OUTPUT ${file} CONTENT "${lines}\n")
endfunction()

execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${CUDA_CUDART} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " _*cuda[A-Za-z0-9_]+" exports "${symbols}")
warpline_write_list(cuda_exports.inc WARPLINE_EXPORT "${exports}")

find_file(WARPLINE_CUDA_TYPES driver_types.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE REQUIRED)
file(STRINGS ${WARPLINE_CUDA_TYPES} errors REGEX "^ +cuda(Success|Error[A-Za-z0-9]+) *= *[0-9]+,? *$")
warpline_write_list(cuda_errors.inc WARPLINE_ERROR "${errors}")

warpline_library(cuda PUBLIC warpline::driver
                 PRIVATE PkgConfig::zstd PkgConfig::lz4 PkgConfig::elf fmt::fmt ${CMAKE_DL_LIBS})
target_include_directories(warpline_cuda SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS} ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB per_thread_sources CONFIGURE_DEPENDS api/*_in_stream.cpp)
add_library(cudart_per_thread OBJECT ${per_thread_sources})
target_compile_definitions(cudart_per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
target_link_libraries(cudart_per_thread PUBLIC warpline::cuda fmt::fmt)

file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
add_library(cudart SHARED ${api_sources})
target_link_libraries(cudart PRIVATE cudart_per_thread)
target_link_options(cudart PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                   LINKER:--wrap=__cxa_atexit LINKER:-z,nodelete LINKER:-Bsymbolic)
set_target_properties(cudart PROPERTIES SOVERSION 13 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(cudart cudart_per_thread PROPERTIES CXX_VISIBILITY_PRESET default)
