if(NOT CUDAToolkit_FOUND)
  return()
endif()

set(ptx ${CMAKE_CURRENT_BINARY_DIR}/kernels.ptx)
add_custom_command(
  OUTPUT ${ptx}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -arch=sm_75 -ptx ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o ${ptx}
  DEPENDS kernels.cu
  VERBATIM)
warpline_tests(system warpline::driver warpline::foreign warpline::test_support)
target_sources(system_tests PRIVATE ${ptx})
target_compile_definitions(system_tests PRIVATE KERNELS_PTX="${ptx}")
target_include_directories(system_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples)
