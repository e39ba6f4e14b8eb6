warpline_library(report PUBLIC warpline::config warpline::metrics PRIVATE nlohmann_json::nlohmann_json fmt::fmt)
