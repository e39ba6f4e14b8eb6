warpline_library(config
  PUBLIC warpline::sm warpline::cache warpline::noc warpline::dram warpline::command warpline::power
  PRIVATE yaml-cpp fmt::fmt ${CMAKE_DL_LIBS})

# A link, so that an edit in configs/ takes effect without a build.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/share/warpline SYMBOLIC)
