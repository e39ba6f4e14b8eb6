#include "warpline/test_support/blocking_memory.h"

#include <algorithm>

namespace warpline::test {

BlockingMemory::BlockingMemory(const sc_core::sc_module_name& name, const sc_core::sc_time& latency)
    : sc_module(name), latency_(latency) {
  socket.register_b_transport(this, &BlockingMemory::b_transport);
}

void BlockingMemory::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  if (payload.is_read()) {
    ++reads_;
    std::fill_n(payload.get_data_ptr(), payload.get_data_length(), 0xee);
  } else if (payload.is_write()) {
    ++writes_;
  }
  delay += latency_;
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

}  // namespace warpline::test
