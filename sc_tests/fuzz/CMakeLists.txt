if(NOT (CUDAToolkit_FOUND AND HIP_FOUND AND HIPCC))
  return()
endif()

warpline_cuda_program(lz4.fatbin ../platform/cuda/packaged.cu --fatbin -arch=sm_75 --compress-mode=speed)
warpline_cuda_program(zstd.fatbin ../platform/cuda/packaged.cu --fatbin -arch=sm_75 --compress-mode=size)

function(reads_parsers target)
  target_sources(${target} PRIVATE file_parsers.cpp gpu_parsers.cpp)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_definitions(${target} PRIVATE STORED="${PROJECT_SOURCE_DIR}/sc_tests/inputs/stored"
                             SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds" PROGRAMS="${PROJECT_BINARY_DIR}/programs")
  target_link_libraries(${target} PRIVATE warpline::test_soc warpline::cuda warpline::gcn warpline::metrics
                        warpline::ptx warpline::sass warpline::snapshot fmt::fmt)
  add_dependencies(${target} lz4.fatbin_program zstd.fatbin_program hip_module.co_program)
endfunction()

add_executable(fuzz_tests damage_test.cpp)
reads_parsers(fuzz_tests)
gtest_discover_tests(fuzz_tests TEST_PREFIX fuzz. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)

# So that it is linted as the rest is.
add_library(fuzzer_entry OBJECT EXCLUDE_FROM_ALL fuzzer.cpp)

# For scripts/fuzz. Clang compiles the parsers again, with sanitizers, and the linker takes those in place of the
# libraries' own. All else comes from this build, which saves most of a second one.
set(parsers
  modules/isa/ptx/ptx modules/isa/ptx/syntax/* modules/isa/ptx/decode/* modules/isa/ptx/lower/* modules/isa/ptx/machine/*
  modules/isa/sass/*
  modules/isa/gcn/code_object modules/isa/gcn/metadata modules/isa/gcn/decoder modules/isa/gcn/disassembler
  modules/isa/gcn/program modules/isa/gcn/timing
  platform/cuda/fat_binary platform/cuda/cubin
  platform/config/gpgpusim_* platform/config/input_file platform/config/text
  platform/metrics/markup platform/metrics/elements platform/metrics/definition_file platform/metrics/expression
  platform/metrics/compiler platform/metrics/calculation platform/metrics/dictionary
  modules/command/packets modules/command/launches modules/command/code_store modules/command/copy_engines
  modules/command/mapped_memory modules/command/bus_master modules/command/device_heap
  platform/snapshot/* modules/core/state modules/*/*_state power/power_state
  platform/gpu/* sc_tests/soc/soc)
list(TRANSFORM parsers REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0.cpp")
file(GLOB parsers ${parsers})
list(FILTER parsers EXCLUDE REGEX "/(forms_[a-z]+|shortcuts)\\.cpp$")  # Mostly the arithmetic of lanes.

add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp ${parsers})
reads_parsers(fuzzer)
set_property(SOURCE ${PROJECT_SOURCE_DIR}/sc_tests/soc/soc.cpp PROPERTY COMPILE_DEFINITIONS
             VECTOR_ADD_PTX="${PROJECT_SOURCE_DIR}/examples/vector_add/vector_add.ptx")
target_include_directories(fuzzer PRIVATE ${PROJECT_BINARY_DIR}/include/gpu)
target_link_libraries(fuzzer PRIVATE warpline::texture warpline::views warpline::wiring nlohmann_json::nlohmann_json
                      yaml-cpp PkgConfig::zstd)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
# AddressSanitizer cannot follow the stacks of SystemC's threads.
list(FILTER parsers INCLUDE REGEX "/(modules/command|platform/gpu|sc_tests/soc)/")
set_source_files_properties(${parsers} PROPERTIES COMPILE_OPTIONS -mllvm=-asan-stack=0)
target_compile_options(fuzzer PRIVATE ${sanitizers} -O1 -gline-tables-only -w -D_GLIBCXX_ASSERTIONS)
target_link_options(fuzzer PRIVATE ${sanitizers} LINKER:--wrap=__cxa_throw)
set_target_properties(fuzzer PROPERTIES EXPORT_COMPILE_COMMANDS OFF
  CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/with_clang.sh
  CXX_LINKER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/with_clang.sh)
