warpline_tests(cli warpline::cli warpline::test_support nlohmann_json::nlohmann_json)
add_dependencies(cli_tests warpline warpline-workload)

set(tool_folders ${PROJECT_BINARY_DIR}/bin)
if(CUDAToolkit_FOUND)
  warpline_cuda_program(cli_scenarios scenarios.cu)
  add_dependencies(cli_tests cli_scenarios_program cudart)
  cmake_path(GET CUDAToolkit_NVCC_EXECUTABLE PARENT_PATH nvcc_folder)
  string(APPEND tool_folders :${PROJECT_BINARY_DIR}/programs:${nvcc_folder})
endif()
target_compile_definitions(cli_tests PRIVATE
  TOOL_FOLDERS="${tool_folders}" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" HAVE_CUDA=$<BOOL:${CUDAToolkit_FOUND}>)
