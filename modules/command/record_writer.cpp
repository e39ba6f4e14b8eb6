#include "warpline/command/record_writer.h"

#include <algorithm>
#include <utility>

#include "warpline/command/ring.h"

namespace warpline {

static_assert(sizeof(wl_record) == WL_SLOT_BYTES && sizeof(wl_packet) == WL_SLOT_BYTES);

RecordWriter::RecordWriter(const sc_core::sc_module_name& name, BusMaster& bus,
                           std::function<void(const DeviceFault&)> on_fault)
    : sc_module(name), bus_(bus), on_fault_(std::move(on_fault)) {
  SC_THREAD(write_slots);
  SC_METHOD(drive_interrupt);
  sensitive << changed_;
}

void RecordWriter::post(wl_record record, std::span<const std::byte> tail) {
  record.tail_bytes = tail.size();
  enqueue(std::as_bytes(std::span(&record, 1)));
  enqueue(tail);
  registers_changed();
}

void RecordWriter::clear() {
  ++clears_;
  unwritten_.clear();
  ring = {};
  interrupt_enabled = 0;
  registers_changed();
}

void RecordWriter::enqueue(std::span<const std::byte> bytes) {
  for (std::size_t offset = 0; offset < bytes.size(); offset += WL_SLOT_BYTES) {
    const std::size_t length = std::min<std::size_t>(WL_SLOT_BYTES, bytes.size() - offset);
    std::copy_n(&bytes[offset], length, unwritten_.emplace_back().begin());
  }
}

void RecordWriter::write_slots() {
  for (;;) {
    while (unwritten_.empty() || ring.produced - ring.consumed >= ring.slots) wait(changed_);
    const unsigned clears_before = clears_;
    const Slot slot = unwritten_.front();
    try {
      bus_.write(slot_address(ring, ring.produced), slot);
    } catch (const DeviceFault& fault) {
      ring.slots = 0;  // Only the fault register can tell of this one.
      on_fault_(fault);
      continue;
    }
    if (clears_ != clears_before) continue;  // A reset came while the bus was busy.
    unwritten_.pop_front();
    ++ring.produced;
    registers_changed();
  }
}

void RecordWriter::drive_interrupt() { interrupt.write(interrupt_enabled != 0 && ring.produced != ring.consumed); }

}  // namespace warpline
