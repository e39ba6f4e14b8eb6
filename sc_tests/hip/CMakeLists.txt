if(NOT HIP_FOUND OR NOT HIPCC)
  return()
endif()

warpline_tests(hip warpline::test_shell)
add_dependencies(hip_tests amdhip64)
if(CUDAToolkit_FOUND)
  add_dependencies(hip_tests vector_add_program)
endif()
target_compile_definitions(hip_tests PRIVATE
  SOURCES="${CMAKE_CURRENT_SOURCE_DIR}" PROGRAMS="${PROJECT_BINARY_DIR}/programs"
  AMD_RUNTIME="${HIP_RUNTIME}" OUR_RUNTIME="$<TARGET_FILE:amdhip64>")

warpline_hip_program(hip_api api.hip -O2 -Wno-deprecated-declarations)
warpline_hip_program(hip_module.co module.hip -O2 --genco)
warpline_hip_program(hip_spins ../platform/cuda/spins.cu -O2 -I${CMAKE_CURRENT_SOURCE_DIR}/../workloads/hip)
add_dependencies(hip_tests hip_api_program hip_module.co_program hip_spins_program)

add_custom_target(hip_workloads)  # The optimised ones, for scripts/bench.
file(GLOB sources CONFIGURE_DEPENDS ../workloads/*.cu)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  foreach(level IN ITEMS O0 O2)
    warpline_hip_program(hip_${name}_${level} ${source} -${level} -I${CMAKE_CURRENT_SOURCE_DIR}/../workloads/hip)
    add_dependencies(hip_tests hip_${name}_${level}_program)
  endforeach()
  add_dependencies(hip_workloads hip_${name}_O2_program)
endforeach()
