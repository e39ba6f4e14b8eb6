if(NOT CUDAToolkit_FOUND)
  return()
endif()

warpline_cuda_program(microbenchmarks microbenchmarks.cu)
warpline_tests(validation warpline::cli warpline::test_support nlohmann_json::nlohmann_json)
add_dependencies(validation_tests microbenchmarks_program warpline cudart)
target_compile_definitions(validation_tests PRIVATE SILICON_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/silicon" TOOL_FOLDERS="${PROJECT_BINARY_DIR}/bin:${PROJECT_BINARY_DIR}/programs")
