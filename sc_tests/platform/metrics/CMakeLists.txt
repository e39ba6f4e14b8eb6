warpline_tests(metrics warpline::metrics warpline::test_support)
