#include "warpline/command/dmi_cache.h"

#include <gtest/gtest.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

namespace warpline::test {
namespace {

/// A memory that takes back its last pointer whenever it is asked for another.
struct OnePointerAtATime : sc_core::sc_module {
  explicit OnePointerAtATime(const sc_core::sc_module_name& name) : sc_module(name) {
    target.register_get_direct_mem_ptr(this, &OnePointerAtATime::grant);
    initiator.bind(target);
  }

  bool grant(tlm::tlm_generic_payload& /*request*/, tlm::tlm_dmi& dmi) {
    cache.forget(0, bytes.size() - 1);
    dmi.set_dmi_ptr(bytes.data());
    dmi.set_end_address(bytes.size() - 1);
    dmi.allow_read_write();
    return true;
  }

  tlm_utils::simple_initiator_socket<OnePointerAtATime> initiator{"initiator"};
  tlm_utils::simple_target_socket<OnePointerAtATime> target{"target"};
  DmiCache cache{initiator};
  std::array<unsigned char, 64> bytes{};
};

TEST(DmiCache, GivesACopyNoTargetAtThePriceOfItsSource) {
  OnePointerAtATime memory("memory");
  sc_core::sc_start(sc_core::SC_ZERO_TIME);
  EXPECT_NE(memory.cache.find(tlm::TLM_READ_COMMAND, 0, 32).data, nullptr);
  EXPECT_EQ(memory.cache.find(tlm::TLM_WRITE_COMMAND, 32, 32).data, nullptr);
}

}  // namespace
}  // namespace warpline::test
