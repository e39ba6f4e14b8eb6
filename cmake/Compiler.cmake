# In a subproject, all of this holds for Warpline's folders alone.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)  # Nobody wants a slow simulator by default.
  string(APPEND CMAKE_C_FLAGS " ${CMAKE_C_FLAGS_RELEASE}")
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
endif()

# The whole simulator is linked into the CUDA runtime library, which exports only CUDA's names.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # For a SystemC outside the loader's own folders.

# Results must not depend on which multiplies and adds the host compiler chooses to fuse.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off $<$<BOOL:${WARPLINE_WERROR}>:-Werror>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-march=x86-64-v2)  # For POPCNT. Wider SIMD is chosen at run time.
endif()
if(WARPLINE_SANITIZERS)
  add_compile_options(-fsanitize=${WARPLINE_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # AddressSanitizer cannot follow SystemC's threads, whose stacks an exception would leave poisoned.
  add_compile_options(--param=asan-stack=0)
  if(WARPLINE_SANITIZERS MATCHES thread)  # Nor can ThreadSanitizer, whose record of calls would overflow.
    add_compile_options(--param=tsan-instrument-func-entry-exit=0)
  endif()
  # GCC then links every library that is named, and SystemC's wants an sc_main().
  add_link_options(-fsanitize=${WARPLINE_SANITIZERS} LINKER:--as-needed)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  find_program(CCACHE ccache)
  if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
  endif()
else()
  add_compile_options(-w -fno-fast-math)  # The parent's flags reach us, but were chosen for its own code.
endif()
