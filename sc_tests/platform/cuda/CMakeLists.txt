if(NOT CUDAToolkit_FOUND)
  return()
endif()

warpline_tests(cuda warpline::test_shell fmt::fmt)
target_compile_definitions(cuda_tests PRIVATE
  PACKAGED_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/packaged.cu"
  NVIDIA_RUNTIME="${CUDA_CUDART}" OUR_RUNTIME="$<TARGET_FILE:cudart13>")

function(add_program name)
  warpline_cuda_program(${name} ${ARGN})
  add_dependencies(cuda_tests ${name}_program)
endfunction()

add_program(api_cases api_cases.cu)
add_program(spins spins.cu)
add_program(same_bytes same_bytes.cu -arch=sm_75 -lcuda)
add_program(packaged_zstd packaged.cu -arch=sm_75 --compress-mode=size)
add_program(packaged_lz4 packaged.cu --compress-mode=speed -gencode=arch=compute_86,code=compute_86
            -gencode=arch=compute_75,code=compute_75 -gencode=arch=compute_90,code=compute_90)
add_program(packaged_plain_per_thread packaged.cu -arch=sm_75 --compress-mode=none --default-stream=per-thread)
add_program(packaged_sass packaged.cu -gencode=arch=compute_75,code=sm_75)
add_program(packaged_relocatable packaged.cu -arch=sm_75 -rdc=true)
