if(NOT CUDAToolkit_FOUND)
  return()
endif()

warpline_tests(sampling warpline::test_shell)
warpline_cuda_programs(sampling_tests ${CMAKE_CURRENT_SOURCE_DIR}/patterns.cu)
add_dependencies(sampling_tests histogram_program)
target_compile_definitions(sampling_tests PRIVATE EXAMPLE="${PROJECT_SOURCE_DIR}/examples/vector_add/workload.yaml")
