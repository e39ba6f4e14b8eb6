warpline_tests(cli warpline::test_shell)
target_compile_definitions(cli_tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" HAVE_CUDA=$<BOOL:${CUDAToolkit_FOUND}>)

if(CUDAToolkit_FOUND)
  warpline_cuda_program(cli_scenarios scenarios.cu)
  add_dependencies(cli_tests cli_scenarios_program)
endif()
