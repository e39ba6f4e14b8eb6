warpline_tests(profiler_views warpline::views warpline::test_shell)
target_compile_definitions(profiler_views_tests PRIVATE HAVE_CUDA=$<BOOL:${CUDAToolkit_FOUND}>)

if(CUDAToolkit_FOUND)
  warpline_cuda_program(profiled profiled.cu -arch=sm_75 -lcuda)
  add_dependencies(profiler_views_tests profiled_program)
endif()
