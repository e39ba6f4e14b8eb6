warpline_tests(command warpline::command warpline::test_support)
