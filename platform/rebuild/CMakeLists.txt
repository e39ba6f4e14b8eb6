warpline_library(rebuild PUBLIC warpline::cli PRIVATE Boost::headers fmt::fmt)
warpline_loader_hook(warpline-intercept intercept.c)

add_executable(warpline-rewrite main.cpp)
set_target_properties(warpline-rewrite PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_link_libraries(warpline-rewrite PRIVATE warpline::rebuild)
target_link_options(warpline-rewrite PRIVATE LINKER:--as-needed)
add_dependencies(warpline warpline-intercept warpline-rewrite)
