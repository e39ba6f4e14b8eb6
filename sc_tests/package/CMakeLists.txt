warpline_tests(package warpline::test_shell)
add_dependencies(package_tests warpline_gpu warpline_firmware warpline-power-terms)
if(HIP_FOUND)
  add_dependencies(package_tests amdhip64)
endif()

# The projects that these tests configure get this build's compiler, sanitizers and SystemC.
list(TRANSFORM WARPLINE_SANITIZERS PREPEND -fsanitize= OUTPUT_VARIABLE sanitizers)
target_compile_definitions(package_tests PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}" VERSION="${PROJECT_VERSION}"
  HAVE_CUDA=$<BOOL:${CUDAToolkit_FOUND}> COMPILER="${CMAKE_CXX_COMPILER}"
  HAVE_SOC=$<TARGET_EXISTS:soc>
  SANITIZERS="${sanitizers}"
  SYSTEMC_LIBRARY="${systemc_library}" SYSTEMC_RELEASE="${systemc_version}" SYSTEMC_STANDARD="${systemc_standard}"
  SYSTEMC_HEADERS="$<TARGET_PROPERTY:${systemc_target},INTERFACE_INCLUDE_DIRECTORIES>")

# So that the examples are linted as the rest is. The tests build them as a user would.
add_library(example_embed OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/embed/main.cpp)
set_target_properties(example_embed PROPERTIES CXX_STANDARD 17)
target_link_libraries(example_embed PRIVATE warpline::gpu warpline::firmware)
add_library(example_policy OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/policy/bimodal.cpp)
target_link_libraries(example_policy PRIVATE warpline::platform)
