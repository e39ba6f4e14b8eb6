if(NOT CUDAToolkit_FOUND)
  return()
endif()

warpline_cuda_program(startup startup.cu)
add_custom_target(bench_programs)
add_dependencies(bench_programs startup_program workloads_tests warpline warpline-workload cudart)
