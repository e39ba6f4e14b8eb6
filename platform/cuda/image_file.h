#pragma once

#include <fstream>
#include <sstream>
#include <string>

#include "warpline/cuda/errors.h"

namespace warpline::cuda {

/// The bytes of a file of code that the program names.
inline std::string read_image(const char* path) {
  require(path != nullptr);
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), cudaErrorFileNotFound);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

}  // namespace warpline::cuda
