warpline_tests(noc warpline::noc warpline::test_support)
