#pragma once

#include <cstdint>

#include "warpline/command/record_writer.h"
#include "warpline/core/chip.h"
#include "warpline/isa/environment.h"

namespace warpline {

/// The GPU as the kernels of one stream see it.
class KernelEnvironment final : public isa::Environment {
 public:
  KernelEnvironment(Chip& chip, unsigned sm_count, RecordWriter& records, std::uint16_t stream)
      : chip_(chip), sm_count_(sm_count), records_(records), stream_(stream) {}

  [[nodiscard]] std::optional<isa::Region> nearest_region(std::uint64_t address) const override {
    return chip_.memory.nearest(address);
  }
  [[nodiscard]] const std::uint64_t& region_epoch() const override { return chip_.memory.epoch(); }
  [[nodiscard]] std::uint64_t read_slack_bytes() const override { return chip_.config.read_slack_bytes; }

  [[nodiscard]] std::uint64_t cycle() const override { return chip_.clock(Domain::core).now(); }
  [[nodiscard]] std::uint64_t time_ns() const override { return static_cast<std::uint64_t>(now_ns()); }
  [[nodiscard]] unsigned sm_count() const override { return sm_count_; }

  // No heap is mapped yet.
  [[nodiscard]] std::uint64_t allocate(std::uint64_t /*bytes*/) override { return 0; }
  [[nodiscard]] bool release(std::uint64_t /*address*/) override { return false; }

  void print(std::string_view text) override { records_.post(new_record(WL_RECORD_PRINT, stream_), text); }
  void warn(std::string_view message) override { records_.post(new_record(WL_RECORD_WARNING, stream_), message); }

 private:
  Chip& chip_;
  unsigned sm_count_;
  RecordWriter& records_;
  std::uint16_t stream_;
};

}  // namespace warpline
