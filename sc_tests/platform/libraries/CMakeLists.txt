if(NOT CUDAToolkit_FOUND)
  return()
endif()

set(WARPLINE_NVCC12 "" CACHE FILEPATH "A CUDA 12 nvcc, without which the tests of libcudart.so.12 are skipped")

warpline_tests(libraries warpline::test_shell)
target_compile_definitions(libraries_tests PRIVATE
  HERE="${CMAKE_CURRENT_SOURCE_DIR}" ROOT="${PROJECT_SOURCE_DIR}" OURS="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
  NVIDIAS="${CUDAToolkit_LIBRARY_DIR}" NVCC12="${WARPLINE_NVCC12}")

warpline_cuda_program(annotated annotated.cu -arch=sm_75 -lcuda)
warpline_cuda_program(images images.cu -arch=sm_75 -lcuda -lnvrtc -Xlinker=-rpath,${CUDAToolkit_LIBRARY_DIR})
add_dependencies(libraries_tests annotated_program images_program)
