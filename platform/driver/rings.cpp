#include "warpline/driver/rings.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "warpline/driver/host.h"

namespace warpline::driver {
namespace {

constexpr std::size_t kLargePayloadBytes = 65536;

void set_up_ring(Host& host, std::uint32_t registers, const void* base, std::uint32_t slots) {
  host.write(registers + offsetof(wl_ring, base_low), static_cast<std::uint32_t>(address_of(base)));
  host.write(registers + offsetof(wl_ring, base_high), static_cast<std::uint32_t>(address_of(base) >> 32));
  host.write(registers + offsetof(wl_ring, slots), slots);
}

}  // namespace

RecordRing::RecordRing(Host& host) : host_(host) {
  set_up_ring(host_, WL_REG_RECORD_RING, slots_.data(), kSlots);
  host_.write(WL_REG_IRQ_ENABLE, 1);
}

std::vector<Record> RecordRing::take() {
  std::vector<Record> records;
  const std::uint32_t produced = host_.read(WL_REG_RECORD_RING + offsetof(wl_ring, produced));
  if (produced == consumed_) return records;
  for (; consumed_ != produced; ++consumed_) {
    const wl_record& slot = slots_[consumed_ % kSlots];
    if (partial_) {
      const std::size_t missing = partial_->head.tail_bytes - partial_->tail.size();
      partial_->tail.append(reinterpret_cast<const char*>(&slot), std::min(missing, sizeof slot));
    } else {
      partial_ = Record{slot, {}};
    }
    if (partial_->tail.size() == partial_->head.tail_bytes) records.push_back(*std::exchange(partial_, std::nullopt));
  }
  host_.write(WL_REG_RECORD_RING + offsetof(wl_ring, consumed), consumed_);
  return records;
}

PacketRing::PacketRing(Host& host, std::uint32_t index)
    : host_(host),
      index_(index),
      registers_(WL_REG_STREAMS + index * sizeof(wl_ring)),
      slots_(std::make_unique_for_overwrite<wl_packet[]>(kSlots)) {
  set_up_ring(host_, registers_, slots_.get(), kSlots);
}

bool PacketRing::has_finished(std::uint64_t count) {
  if (finished_ < count) poll();
  return finished_ >= count;
}

bool PacketRing::has_room() {
  if (submitted_ - released_ >= kSlots) poll();
  return submitted_ - released_ < kSlots;
}

bool PacketRing::peek_busy() const { return busy() && read_consumed() != static_cast<std::uint32_t>(submitted_); }

void PacketRing::set_label(std::uint32_t label) { host_.write(registers_ + offsetof(wl_ring, label), label); }

void PacketRing::push(const wl_packet& packet, Bytes payload) {
  if (payload.size() > kLargePayloadBytes) poll();  // Lets go of earlier ones.
  unsent_.push_back(packet);
  ++submitted_;
  if (!payload.empty()) payloads_.push_back({submitted_, std::move(payload)});
}

Timestamp PacketRing::expect_signal() { return signals_.emplace_back(std::make_shared<std::optional<Time>>()); }

void PacketRing::send() {
  if (submitted_ - released_ > kSlots) poll();
  std::uint64_t sent = submitted_ - unsent_.size();
  for (; !unsent_.empty() && sent - released_ < kSlots; unsent_.pop_front()) slots_[sent++ % kSlots] = unsent_.front();
  host_.write(registers_ + offsetof(wl_ring, produced), static_cast<std::uint32_t>(sent));
}

void PacketRing::resume() { host_.write(registers_ + offsetof(wl_ring, resumed), ++resumed_); }

void PacketRing::poll() {
  released_ += read_consumed() - static_cast<std::uint32_t>(released_);
  finished_up_to(released_);
}

void PacketRing::signalled(const wl_signal_record& signal) {
  *signals_.front() = std::chrono::nanoseconds{signal.time_ns};
  signals_.pop_front();
  finished_up_to(signal.value);
}

std::uint32_t PacketRing::read_consumed() const { return host_.read(registers_ + offsetof(wl_ring, consumed)); }

void PacketRing::finished_up_to(std::uint64_t count) {
  finished_ = std::max(finished_, count);
  while (!payloads_.empty() && payloads_.front().needed_until <= finished_) payloads_.pop_front();
}

}  // namespace warpline::driver
