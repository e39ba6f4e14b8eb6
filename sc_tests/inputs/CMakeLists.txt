foreach(name IN ITEMS saved_files limits formats)
  add_test(NAME inputs.${name} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(inputs.${name} PROPERTIES TIMEOUT 300
    ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/sc_tests/manual")
endforeach()
