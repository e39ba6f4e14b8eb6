#include "warpline/dram/dram_channel.h"

#include <fmt/core.h>

#include <bit>

#include "warpline/core/delay_line.h"

namespace warpline {

struct DramChannel::Port {
  Port(DramChannel& owner, Chip& chip, unsigned number)
      : channel(owner),
        index(number),
        answers(owner),
        socket(fmt::format("from_slice_{}", number).c_str(), chip, owner, {.depth = 4}) {
    socket.offer_arrivals_to<&Port::take_request>(*this);
  }

  bool take_request(Request& request, Cycle now) {
    return socket.can_send(now) && channel.take_request(request, index, now);
  }

  DramChannel& channel;
  const unsigned index;
  DelayLine answers;
  TargetPort socket;
};

DramChannel::DramChannel(const sc_core::sc_module_name& name, Chip& chip, const DramConfig& config,
                         const AddressMap& map)
    : sc_module(name),
      Clocked(chip.clock(Domain::memory)),
      map_(map),
      row_shift_(std::countr_zero(config.row_bytes / chip.config.line_bytes)),
      banks_(config.banks()),
      controller_(config, clock().mhz(), chip.ledger) {
  for (unsigned i = 0; i < map.slices_per_channel(); ++i) ports_.push_back(std::make_unique<Port>(*this, chip, i));
}

DramChannel::~DramChannel() = default;

TargetPort& DramChannel::from_slice(unsigned slice) { return ports_.at(slice)->socket; }

void DramChannel::tick(Cycle now) {
  catch_up(now);
  for (std::size_t left = ports_.size(), index = first_port_; left != 0; --left) {
    Port& port = *ports_[index];
    port.socket.respond_from(port.answers, now);
    port.socket.offer_waiting(now);
    if (++index == ports_.size()) index = 0;
  }
  wake_for_next_answer(now);
}

bool DramChannel::take_request(Request& request, unsigned port, Cycle now) {
  catch_up(now);
  const bool is_write = request.tag.kind != AccessKind::read;
  if (!controller_.has_room(is_write)) {
    wake_at(controller_.next_start());
    return false;
  }
  const auto [bank, row] = banks_((map_.place_of(request.line).index * ports_.size() + port) >> row_shift_);
  const BankRequest entry{&request, row, request.tag.kernel, static_cast<std::uint16_t>(port),
                          static_cast<std::uint16_t>(request.sector_count())};
  controller_.add(entry, is_write, bank, now);
  first_port_ = port + 1 == ports_.size() ? 0 : port + 1;
  wake_for_next_answer(now);
  return true;
}

void DramChannel::catch_up(Cycle now) {
  controller_.follow_clock(clock().mhz());
  while (const auto served = controller_.serve(now)) {
    ports_[served->what.port]->answers.push(*served->what.request, served->done);
  }
}

// Nothing outside sees a request get the bus, so that needs no tick of its own.
void DramChannel::wake_for_next_answer(Cycle now) {
  if (controller_.next_start() == kNever) return;
  for (const auto& port : ports_) {
    if (!port->answers.empty() && port->answers.due(now) == nullptr) return;  // That one wakes the channel first.
  }
  wake_at(controller_.next_done());
}

}  // namespace warpline
