warpline_library(cli PUBLIC warpline::views warpline::trace
  PRIVATE warpline::sweep warpline::workload PkgConfig::elf fmt::fmt)
if(NOT WARPLINE_NVCC AND CUDAToolkit_FOUND)
  set(WARPLINE_NVCC ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
# The link is not installed, since an installation may go to another machine.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
file(REMOVE ${PROJECT_BINARY_DIR}/libexec/warpline-nvcc)
if(WARPLINE_NVCC)
  file(CREATE_LINK ${WARPLINE_NVCC} ${PROJECT_BINARY_DIR}/libexec/warpline-nvcc SYMBOLIC)
endif()

if(WARPLINE_SANITIZERS MATCHES "(a)ddress|(t)hread")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${CMAKE_MATCH_1}${CMAKE_MATCH_2}san.so
                  OUTPUT_VARIABLE sanitizer_library OUTPUT_STRIP_TRAILING_WHITESPACE)
  # It looks for C++'s runtime as it starts, which a C program has not loaded.
  set_property(SOURCE program.cpp PROPERTY COMPILE_DEFINITIONS
               WARPLINE_SANITIZER_LIBRARY="${sanitizer_library}:libstdc++.so.6")
endif()

warpline_loader_hook(warpline-redirect redirect.c nvrtc_hook.c)

add_executable(warpline main.cpp)
add_executable(warpline::warpline ALIAS warpline)
target_link_libraries(warpline PRIVATE warpline::cli CLI11::CLI11 fmt::fmt)
target_link_options(warpline PRIVATE LINKER:--as-needed)  # It reads the modules' configs, but never simulates.
target_compile_definitions(warpline PRIVATE WARPLINE_VERSION="${PROJECT_VERSION}")
add_dependencies(warpline warpline-redirect)

# `man` looks in the share/ beside each folder of the PATH, so this works from a build tree too.
set(man_page ${PROJECT_BINARY_DIR}/share/man/man1/warpline.1)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1)
add_custom_command(TARGET warpline POST_BUILD COMMAND warpline --man-page > ${man_page} BYPRODUCTS ${man_page} VERBATIM)
