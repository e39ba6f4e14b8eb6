#include "warpline/core/parameters.h"

namespace warpline {

Parameters Parameters::section(const char* name) const { return Parameters(all_, prefix_ + name + "."); }

void Parameters::add(const char* name, std::uint32_t& value, const char* unit, Range range, const char* description) {
  all_.push_back({prefix_ + name, &value, unit, range, {}, description});
}

void Parameters::add(const char* name, double& value, const char* unit, Range range, const char* description) {
  all_.push_back({prefix_ + name, &value, unit, range, {}, description});
}

void Parameters::add(const char* name, std::vector<std::uint32_t>& value, const char* unit, Range range,
                     const char* description) {
  all_.push_back({prefix_ + name, &value, unit, range, {}, description});
}

void Parameters::add(const char* name, bool& value, const char* description) {
  all_.push_back({prefix_ + name, &value, "", {}, {}, description});
}

void Parameters::add(const char* name, std::string& value, std::vector<std::string> choices, const char* description) {
  all_.push_back({prefix_ + name, &value, "", {}, std::move(choices), description});
}

}  // namespace warpline
