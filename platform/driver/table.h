#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "warpline/driver/error.h"

namespace warpline::driver {

/// Things that the program names by a handle. No number is given twice, so a stale handle finds nothing.
template <typename Id, typename T>
class Table {
 public:
  /// What find() throws.
  Table(Status status, const char* message) : status_(status), message_(message) {}

  Id add(T item) { return items_.emplace_hint(items_.end(), Id{++last_}, std::move(item))->first; }
  [[nodiscard]] bool contains(Id id) const { return items_.contains(id); }

  T& find(Id id) {
    const auto item = items_.find(id);
    check(item != items_.end(), message_, status_);
    return item->second;
  }

  T take(Id id) {
    find(id);
    return std::move(items_.extract(id).mapped());
  }

  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }

 private:
  Status status_;
  const char* message_;
  std::map<Id, T> items_;
  std::uint64_t last_ = 0;
};

}  // namespace warpline::driver
