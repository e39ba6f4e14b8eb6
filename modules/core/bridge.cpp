#include "warpline/core/bridge.h"

namespace warpline {
namespace {

bool is_enabled(const tlm::tlm_generic_payload& payload, unsigned byte) {
  const unsigned char* enables = payload.get_byte_enable_ptr();
  return enables == nullptr || enables[byte % payload.get_byte_enable_length()] == TLM_BYTE_ENABLED;
}

AccessTag tag_of(const Chip& chip, const tlm::tlm_generic_payload& payload) {
  const auto* extension = payload.get_extension<TagExtension>();
  if (extension != nullptr && extension->tag.kernel < chip.ledger.end()) return extension->tag;
  return {.kind = payload.is_read() ? AccessKind::read : AccessKind::write};
}

}  // namespace

Request* bridge_in(Chip& chip, tlm::tlm_generic_payload& payload) {
  const auto finish_now = [&](tlm::tlm_response_status status) {
    payload.set_response_status(status);
    return nullptr;
  };
  const unsigned offset = payload.get_address() % chip.config.line_bytes;
  const unsigned length = payload.get_data_length();
  const bool streams = payload.get_streaming_width() != 0 && payload.get_streaming_width() < length;
  if (length == 0 || length > chip.config.line_bytes - offset || streams) {
    return finish_now(tlm::TLM_BURST_ERROR_RESPONSE);
  }
  if (payload.get_byte_enable_ptr() != nullptr && payload.get_byte_enable_length() == 0) {
    return finish_now(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
  }

  const AccessTag tag = tag_of(chip, payload);
  ByteMask bytes = 0;
  for (unsigned i = 0; i < length; ++i) bytes |= ByteMask{is_enabled(payload, i)} << (offset + i);
  const bool does_nothing = bytes == 0 || payload.get_command() == tlm::TLM_IGNORE_COMMAND;
  if (does_nothing && tag.kind != AccessKind::invalidate_l1) return finish_now(tlm::TLM_OK_RESPONSE);

  Request& request = chip.requests.make(tag, payload.get_address() - offset, does_nothing ? 0 : bytes);
  request.origin = &payload;
  request.answered = nullptr;
  return &request;
}

tlm::tlm_generic_payload& bridge_out(Chip& chip, Request& request) {
  tlm::tlm_generic_payload& payload = *request.origin;
  if (payload.is_read()) {
    std::array<unsigned char, kMaxLineBytes> line{};
    chip.memory.read_physical(payload.get_address(), {line.data(), payload.get_data_length()});
    for (unsigned i = 0; i < payload.get_data_length(); ++i) {
      if (is_enabled(payload, i)) payload.get_data_ptr()[i] = line[i];
    }
  }
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
  chip.requests.retire(request);
  return payload;
}

}  // namespace warpline
