warpline_tests(dram warpline::dram warpline::test_support)
