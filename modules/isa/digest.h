#pragma once

#include <boost/container_hash/hash.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace warpline::isa {

/// A hash of bytes and values, which holds only within one process.
class Digest {
 public:
  Digest& add_bytes(std::span<const std::byte> bytes) {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    boost::hash_combine(value_, std::hash<std::string_view>{}(text));
    return *this;
  }
  Digest& add(const auto&... values) {
    (add_bytes(std::as_bytes(std::span(&values, 1))), ...);
    return *this;
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::size_t value_ = 0;
};

}  // namespace warpline::isa
