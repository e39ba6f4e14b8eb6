#pragma once

#include <boost/core/demangle.hpp>
#include <string>

namespace warpline::isa {

/// A kernel's or variable's name as its source spells it.
inline std::string demangled(const std::string& name) {
  // Without the prefix, a C kernel named "f" would turn into "float".
  return name.starts_with("_Z") ? boost::core::demangle(name.c_str()) : name;
}

}  // namespace warpline::isa
