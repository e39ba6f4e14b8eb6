# Makes the current folder reachable as "warpline/NAME/...", but only from targets that link `target`.
# An include that points the wrong way therefore fails to compile.
function(warpline_expose_headers target name scope)
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/warpline)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/warpline/${name} SYMBOLIC)
  target_include_directories(${target} ${scope} ${root})
endfunction()

# warpline_library(NAME [PUBLIC deps...] [PRIVATE deps...]): the current folder as warpline::NAME.
# A main.cpp is left for the folder's executable.
function(warpline_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(warpline_${name} STATIC ${sources})
  add_library(warpline::${name} ALIAS warpline_${name})
  target_link_libraries(warpline_${name} ${ARGN})
  warpline_expose_headers(warpline_${name} ${name} PUBLIC)
endfunction()

# warpline_loader_hook(NAME sources...): a library for LD_AUDIT, which is loaded before any sanitizer could be.
function(warpline_loader_hook name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpline)
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
endfunction()

# For a folder that serves a C API, whose callers may pass any number for an enumeration.
macro(warpline_allow_any_enum_value)
  if(WARPLINE_SANITIZERS MATCHES undefined)
    add_compile_options(-fno-sanitize=enum)
  endif()
endmacro()

# warpline_tests(NAME deps...): the current folder as one test program, NAME_tests.
# SystemC elaborates once per process, so CTest runs each test in its own.
function(warpline_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 300)
endfunction()
