warpline_tests(report warpline::report warpline::test_support nlohmann_json::nlohmann_json)
