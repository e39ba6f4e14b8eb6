add_executable(warpline-power-terms main.cpp)
target_link_libraries(warpline-power-terms PRIVATE warpline::config fmt::fmt)
set_target_properties(warpline-power-terms PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
