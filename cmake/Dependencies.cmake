find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(elf REQUIRED IMPORTED_TARGET libelf)
find_package(CUDAToolkit 13)  # Without it, everything but the CUDA runtime library is built.

# Distributions ship SystemC with a pkg-config file; its own build installs a CMake package.
add_library(warpline_systemc INTERFACE)
find_package(SystemCLanguage CONFIG QUIET)
if(SystemCLanguage_FOUND)
  target_link_libraries(warpline_systemc INTERFACE SystemC::systemc)
  get_target_property(systemc_library SystemC::systemc LOCATION)
else()
  pkg_check_modules(systemc REQUIRED IMPORTED_TARGET systemc)
  target_link_libraries(warpline_systemc INTERFACE PkgConfig::systemc)
  list(GET systemc_LINK_LIBRARIES 0 systemc_library)
endif()

# SystemC links only with code that claims the C++ standard it was built for, which it puts in a symbol's name.
file(STRINGS ${systemc_library} systemc_version_symbol REGEX "sc_api_version_.*_cxx[0-9]+L" LIMIT_COUNT 1)
if(systemc_version_symbol MATCHES "_cxx([0-9]+L)")
  target_compile_definitions(warpline_systemc INTERFACE SC_CPLUSPLUS=${CMAKE_MATCH_1})
endif()
target_compile_definitions(warpline_systemc INTERFACE SC_INCLUDE_DYNAMIC_PROCESSES)
