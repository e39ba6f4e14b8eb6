warpline_tests(workload warpline::cli warpline::test_support nlohmann_json::nlohmann_json)
add_dependencies(workload_tests warpline warpline-workload)
target_compile_definitions(workload_tests PRIVATE
  TOOL_FOLDERS="${PROJECT_BINARY_DIR}/bin" EXAMPLE_FOLDER="${PROJECT_SOURCE_DIR}/examples/vector_add")
