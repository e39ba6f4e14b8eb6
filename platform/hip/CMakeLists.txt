if(NOT HIP_FOUND)
  return()
endif()

warpline_allow_any_enum_value()

# Every name that AMD's library exports, under the same version.
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${HIP_RUNTIME} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[A-Za-z0-9_]+@@hip_[0-9.]+" symbols "${symbols}")
list(TRANSFORM symbols REPLACE "@@.*" "" OUTPUT_VARIABLE names)
list(TRANSFORM symbols REPLACE ".*@@" "" OUTPUT_VARIABLE versions)
list(REMOVE_DUPLICATES versions)
foreach(version IN LISTS versions)
  set(members ${symbols})
  list(FILTER members INCLUDE REGEX "@@${version}$")
  list(TRANSFORM members REPLACE "@@.*" "$<SEMICOLON>")
  list(JOIN members " " members)
  list(APPEND nodes "${version} { ${members} }$<SEMICOLON>")
endforeach()
warpline_write_list(versions.map "\\0" "${nodes}")
warpline_write_list(core_names.inc "WARPLINE_NAME(\\0)" "${names}")
warpline_write_list(amdhip64_forwards.inc "WARPLINE_FORWARD(\\0, \\0)" "${names}")

file(STRINGS ${HIP_INCLUDE_DIR}/hip/hip_runtime_api.h errors REGEX "^ +hip(Success|Error[A-Za-z]+) +=")
list(JOIN errors "\n" errors)
string(REGEX MATCHALL "hip(Success|Error[A-Za-z]+) +=" errors "${errors}")
list(TRANSFORM errors REPLACE " +=" "")
warpline_write_list(hip_errors.inc "WARPLINE_ERROR(\\0)" "${errors}")

# As in an installation.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpline)

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp)
warpline_core_library(warpline-hip ${sources})
warpline_expose_headers(warpline-hip hip PRIVATE)
target_link_libraries(warpline-hip PRIVATE warpline::runtime fmt::fmt)
target_include_directories(warpline-hip SYSTEM PRIVATE ${HIP_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(warpline-hip PRIVATE __HIP_PLATFORM_AMD__)

warpline_thin_library(amdhip64 warpline-hip amdhip64 5 LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/versions.map)
