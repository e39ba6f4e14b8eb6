warpline_library(gcn PUBLIC warpline::isa PRIVATE Boost::headers nlohmann_json::nlohmann_json yaml-cpp fmt::fmt)

# Lane loops become vector code only if the compiler may ignore errno and floating-point traps. No result changes.
set_source_files_properties(opcodes_float.cpp opcodes_integer.cpp vector_alu.cpp vector_memory.cpp PROPERTIES
                            COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;$<$<CONFIG:Release,>:-O3>")
# These run once for a module.
set_source_files_properties(metadata.cpp code_object.cpp disassembler.cpp PROPERTIES COMPILE_OPTIONS -O1)
