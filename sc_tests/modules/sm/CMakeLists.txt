warpline_tests(sm warpline::sm warpline::test_support)
