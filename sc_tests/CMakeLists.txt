find_package(GTest REQUIRED)
include(GoogleTest)

add_compile_options(-O0)  # Tests spend their time in the product; optimising them only slows the build.

file(GLOB_RECURSE test_folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM test_folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS test_folders)
  add_subdirectory(${folder})
endforeach()
