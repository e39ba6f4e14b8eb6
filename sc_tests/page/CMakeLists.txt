if(NOT CUDAToolkit_FOUND)
  return()
endif()

warpline_cuda_program(pipeline pipeline.cu -arch=sm_75 -lineinfo)
add_custom_target(page_tests ALL)
add_dependencies(page_tests pipeline_program warpline warpline-workload cudart)

add_test(NAME page.browser COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/page_test.py)
set_tests_properties(page.browser PROPERTIES ENVIRONMENT BUILD_FOLDER=${PROJECT_BINARY_DIR} TIMEOUT 600)
