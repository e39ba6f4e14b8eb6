// Arithmetic that is set up once and then run many times.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "warpline/metrics/expression.h"

namespace warpline {
struct Activity;
}

namespace warpline::metrics {

/// It spreads through every operation but first_known. A division by zero gives it too.
inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// Where a result will be: one number, or a row with one for each instance.
struct Operand {
  std::uint32_t slot = 0;
  std::uint32_t width = 1;
  bool fixed = false;           // It is the same for every kernel.
  std::string_view lacks = {};  // A counter that it depends on and that this GPU does not have.
};

class Calculation {
 public:
  /// Is given zeros.
  using Load = std::function<void(const Activity&, std::span<double>)>;
  using Names = std::function<Operand(std::string_view name)>;
  /// For a term that takes instances.
  using Instances = std::function<Operand(const Term&, const Operand& number)>;

  /// Throws ConfigError for bad syntax.
  Operand formula(std::string_view text, const Names& names, const Instances& instances);

  Operand constant(double value);
  Operand lacking(std::string_view counter);
  /// Slots for the caller to fill before execute().
  Operand variable(std::uint32_t width);
  Operand input(Load load, std::uint32_t width = 1);
  /// Number by number. A single number goes with each of a row. `right` is ignored by an operation of one number.
  Operand combine(Operation operation, const Operand& left, const Operand& right);
  /// For an operation that takes instances, and its number. A single number stands for a row of equal ones.
  Operand roll_up(Operation operation, const Operand& row, std::uint32_t number);

  /// Empty unless it is fixed.
  [[nodiscard]] std::optional<double> fixed_value(const Operand& operand) const;
  [[nodiscard]] bool never_known(const Operand& operand) const;

  /// The slots before a run, with all that is fixed.
  [[nodiscard]] const std::vector<double>& start() const { return start_; }
  void execute(std::span<double> slots) const;
  /// Loads the inputs, executes, and gives the slots.
  [[nodiscard]] std::vector<double> run(const Activity& activity) const;

 private:
  struct Input {
    Load load;
    std::uint32_t slot;
    std::uint32_t width;
  };

  struct Step {
    Operation operation;
    std::uint8_t left_stride;
    std::uint8_t right_stride;
    std::uint32_t left;
    std::uint32_t right;
    std::uint32_t count;  // Of results, or the number of a roll-up.
    std::uint32_t result;

    void execute(double* slots) const;
  };

  Operand add(Step step, std::uint32_t width, bool fixed);

  std::vector<double> start_;
  std::vector<Input> inputs_;
  std::vector<Step> steps_;
};

}  // namespace warpline::metrics
