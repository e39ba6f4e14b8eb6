// The layout that all of nvprof's tables share.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

#include "warpline/report/report.h"

namespace warpline::nvprof {

/// nvprof's KB, MB and GB are powers of this.
inline constexpr double kKilo = 1024;
inline constexpr double kGiga = kKilo * kKilo * kKilo;

/// The lines that start with ==PID==.
void write_banner(const Report& report, std::ostream& out);

std::string device_name(const Report& report);

/// Text is quoted, and numbers are bare.
class Line {
 public:
  Line& text(std::string_view text);
  Line& count(std::uint64_t count);
  Line& number(double number, std::string_view unit = "");
  Line& microseconds(double ns) { return number(ns / 1000); }
  Line& bare(std::string_view text);
  Line& skip(std::size_t cells);
  /// The Device, Context and Stream columns.
  Line& place(std::string_view device, std::uint32_t stream);

  /// Leaves it empty, for the next.
  void write(std::ostream& out);

 private:
  std::string cells_;
};

}  // namespace warpline::nvprof
