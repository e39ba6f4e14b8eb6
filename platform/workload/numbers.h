#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "warpline/driver/types.h"
#include "warpline/metrics/calculation.h"
#include "warpline/workload/element_type.h"
#include "warpline/workload/field.h"

namespace warpline::workload {

/// Reads a workload's numbers, each of which may be a formula over the constants defined so far.
class Numbers {
 public:
  void define(const Field& constant);

  [[nodiscard]] Number number(const Field& field) const;
  [[nodiscard]] std::uint64_t whole(const Field& field, std::uint64_t least, std::uint64_t most) const;
  [[nodiscard]] driver::Bytes element(const Field& field, const ElementType& type) const;
  /// From a list, or from one formula in which `i` is the element's index.
  [[nodiscard]] driver::Bytes elements(const Field& field, const ElementType& type, std::uint64_t count) const;

 private:
  /// `index` is what `i` stands for, if the formula may use it.
  metrics::Operand formula(const Field& field, metrics::Calculation& calculation,
                           std::optional<metrics::Operand> index = {}) const;

  std::vector<std::string> names_{"i"};
  std::vector<double> values_{0};
};

}  // namespace warpline::workload
