warpline_library(views PUBLIC warpline::report PRIVATE fmt::fmt)

# report.html is put together now, so that a run only has to add its data.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED DOC "Chart.js 3.9, minified")
file(GLOB page_sources CONFIGURE_DEPENDS page/*)
set(page ${CMAKE_CURRENT_BINARY_DIR}/page.inc)
add_custom_command(
  OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} -DCHART_JS=${CHART_JS} -DOUTPUT=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/page/assemble.cmake
  DEPENDS ${page_sources} ${CHART_JS}
  VERBATIM)
target_sources(warpline_views PRIVATE ${page})
set_source_files_properties(page.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
