warpline_tests(ptx warpline::ptx fmt::fmt GTest::gtest_main)
set_source_files_properties(coverage_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            COVERAGE_PAGE="${PROJECT_SOURCE_DIR}/docs/ptx-coverage.md")
set_source_files_properties(matrix_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            RECORDED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/recorded")
