#include "warpline/command/dmi_cache.h"

#include <utility>

namespace warpline {

Place DmiCache::find(tlm::tlm_command command, std::uint64_t address, std::uint64_t bytes) {
  const Answers& answers = answers_[command];
  const auto after = answers.upper_bound(address);
  const bool is_known = after != answers.begin() && std::prev(after)->second.last >= address;
  const Answer& answer = is_known ? std::prev(after)->second : ask(command, address);
  if (!answer.granted || bytes - 1 > answer.last - address) return {.bus_address = address};
  return {reinterpret_cast<std::byte*>(answer.origin + address), address, answer.ns_per_byte};
}

void DmiCache::forget(std::uint64_t first, std::uint64_t last) {
  for (Answers& answers : answers_) {
    std::erase_if(answers, [&](const auto& entry) { return entry.first <= last && entry.second.last >= first; });
  }
}

void DmiCache::forget_refusals() {
  if (!std::exchange(has_refusals_, false)) return;
  for (Answers& answers : answers_) std::erase_if(answers, [](const auto& entry) { return !entry.second.granted; });
}

const DmiCache::Answer& DmiCache::ask(tlm::tlm_command command, std::uint64_t address) {
  tlm::tlm_generic_payload payload;
  payload.set_command(command);
  payload.set_address(address);
  tlm::tlm_dmi dmi;
  const bool reads = command == tlm::TLM_READ_COMMAND;
  const auto answer_count = [this] { return answers_[0].size() + answers_[1].size(); };
  const std::size_t known = answer_count();
  bool granted = bus_->get_direct_mem_ptr(payload, dmi) && (reads ? dmi.is_read_allowed() : dmi.is_write_allowed());
  // The bus may have taken back the pointer to a copy's other end, which the caller would use with this one.
  if (answer_count() < known) granted = false;
  if (address < dmi.get_start_address() || address > dmi.get_end_address()) {  // A router forgot to translate it.
    granted = false;
    dmi.set_start_address(address);
    dmi.set_end_address(UINT64_MAX);
  }
  has_refusals_ |= !granted;
  const Answer answer{dmi.get_end_address(), granted,
                      reinterpret_cast<std::uintptr_t>(dmi.get_dmi_ptr()) - std::uintptr_t{dmi.get_start_address()},
                      (reads ? dmi.get_read_latency() : dmi.get_write_latency()).to_seconds() * 1e9};
  return answers_[command].insert_or_assign(dmi.get_start_address(), answer).first->second;
}

}  // namespace warpline
