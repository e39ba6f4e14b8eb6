#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string_view>
#include <systemc>

#include "warpline/command/bus_master.h"
#include "warpline/command/device_fault.h"
#include "warpline/command/device_interface.h"

namespace warpline {

inline wl_record new_record(wl_record_type type, std::uint16_t stream) {
  wl_record record{};
  record.type = type;
  record.stream = stream;
  return record;
}

/// Writes records to the ring that goes back to software, in order and as fast as software frees slots,
/// and drives the interrupt.
class RecordWriter final : public sc_core::sc_module {
 public:
  sc_core::sc_out<bool> interrupt{"interrupt"};

  /// Software's to write, followed by registers_changed().
  wl_ring ring{};
  std::uint32_t interrupt_enabled = 0;

  RecordWriter(const sc_core::sc_module_name& name, BusMaster& bus, std::function<void(const DeviceFault&)> on_fault);

  /// Never blocks.
  void post(wl_record record, std::span<const std::byte> tail = {});
  void post(const wl_record& record, std::string_view text) { post(record, std::as_bytes(std::span(text))); }

  void registers_changed() { changed_.notify(sc_core::SC_ZERO_TIME); }
  void clear();

 private:
  SC_HAS_PROCESS(RecordWriter);
  using Slot = std::array<std::byte, WL_SLOT_BYTES>;

  void write_slots();
  void drive_interrupt();
  void enqueue(std::span<const std::byte> bytes);

  BusMaster& bus_;
  std::function<void(const DeviceFault&)> on_fault_;
  std::deque<Slot> unwritten_;
  unsigned clears_ = 0;
  sc_core::sc_event changed_;
};

}  // namespace warpline
