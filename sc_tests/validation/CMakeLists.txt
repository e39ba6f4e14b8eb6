add_test(NAME validation.measure_silicon COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/measure_silicon_test.py)

if(NOT CUDAToolkit_FOUND)
  return()
endif()

warpline_cuda_program(microbenchmarks microbenchmarks.cu)
warpline_tests(validation warpline::test_shell)
add_dependencies(validation_tests microbenchmarks_program)
target_compile_definitions(validation_tests PRIVATE SILICON_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/silicon")
