if(NOT CUDAToolkit_FOUND)
  return()
endif()

warpline_tests(programs warpline::test_shell)
file(GLOB sources CONFIGURE_DEPENDS *.cu)
warpline_cuda_programs(programs_tests ${sources})
