if(NOT CUDAToolkit_FOUND)
  return()
endif()

warpline_tests(statistics warpline::test_shell warpline::report)
add_dependencies(statistics_tests counted_program scattered_atomic_program)
target_compile_definitions(statistics_tests PRIVATE COUNTED_SOURCE="${PROJECT_SOURCE_DIR}/sc_tests/programs/counted.cu")
