set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# The whole simulator is linked into the CUDA runtime library, which exports only CUDA's names.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Results must not depend on which multiplies and adds the host compiler chooses to fuse.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off $<$<BOOL:${WARPLINE_WERROR}>:-Werror>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-march=x86-64-v2)  # For POPCNT. Wider SIMD is chosen at run time.
endif()
if(WARPLINE_SANITIZERS)
  add_compile_options(-fsanitize=${WARPLINE_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # AddressSanitizer cannot follow SystemC's threads, whose stacks an exception would leave poisoned.
  add_compile_options(--param=asan-stack=0)
  add_link_options(-fsanitize=${WARPLINE_SANITIZERS})
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()
