warpline_tests(cache warpline::cache warpline::noc warpline::dram warpline::test_support)
