if(CUDAToolkit_FOUND)
  warpline_tests(rebuild warpline::test_shell warpline::rebuild)
  target_compile_definitions(rebuild_tests PRIVATE CUDA_INCLUDE="${CUDAToolkit_INCLUDE_DIRS}"
                                                   CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
endif()
