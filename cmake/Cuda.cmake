# warpline_cuda_program(NAME SOURCE [OPTIONS...]): builds programs/NAME as a user would, as the target NAME_program.
# OPTIONS go to nvcc in place of -arch=sm_75. Call it only if CUDAToolkit_FOUND.
function(warpline_cuda_program name source)
  get_filename_component(source ${source} ABSOLUTE)
  set(program ${PROJECT_BINARY_DIR}/programs/${name})
  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${name}.d)
  set(options ${ARGN})
  if(NOT options)
    set(options -arch=sm_75)
  endif()
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -O2 ${options} -cudart shared -MD -MF ${depfile} ${source} -o ${program}
    DEPENDS ${source}
    DEPFILE ${depfile}
    COMMENT "Building CUDA program ${name}"
    VERBATIM)
  add_custom_target(${name}_program DEPENDS ${program})
endfunction()

# warpline_cuda_programs(TESTS SOURCE...): a program for each source, built before the target TESTS, whose code gets
# their names as PROGRAM_NAMES. A source whose first line is "// nvcc: OPTIONS" is built with those.
function(warpline_cuda_programs tests)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source STEM name)
    file(STRINGS ${source} options LIMIT_COUNT 1 REGEX "^// nvcc: ")
    string(REPLACE "// nvcc: " "" options "${options}")
    separate_arguments(options)
    warpline_cuda_program(${name} ${source} ${options})
    add_dependencies(${tests} ${name}_program)
    list(APPEND quoted_names \"${name}\")
  endforeach()
  list(JOIN quoted_names , quoted_names)
  target_compile_definitions(${tests} PRIVATE PROGRAM_NAMES=${quoted_names})
endfunction()
