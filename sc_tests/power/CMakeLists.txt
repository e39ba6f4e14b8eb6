warpline_tests(power warpline::power warpline::test_support)
add_test(NAME power.fit_power COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/fit_power_test.py ${PROJECT_BINARY_DIR})
