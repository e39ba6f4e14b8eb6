if(NOT CUDAToolkit_FOUND)
  return()
endif()

warpline_tests(workloads warpline::test_shell)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu)
warpline_cuda_programs(workloads_tests ${sources})
