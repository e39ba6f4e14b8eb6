#include "warpline/foreign/blocking_adapter.h"

#include <gmock/gmock.h>

#include "../modules/core/foreign_modules.h"

namespace warpline::test {
namespace {

TEST(BlockingAdapter, KeepsAPayloadThatItsInitiatorHasReleased) {
  ForeignInitiator initiator("initiator");
  foreign::BlockingAdapter adapter("adapter", nullptr, 1);
  ForeignTarget target("target");
  initiator.socket.bind(adapter.in);
  adapter.out.bind(target.socket);
  std::vector<int> references;
  initiator.on_call = target.on_call = [&](auto& payload, auto& /*phase*/, auto& /*delay*/) {
    references.push_back(payload.get_ref_count());
    return tlm::TLM_COMPLETED;
  };
  ForeignPayload posted(0, 32, tlm::TLM_WRITE_COMMAND);
  sc_core::sc_spawn([&] {
    initiator.send(posted, tlm::BEGIN_REQ);
    posted.release();
  });
  sc_core::sc_start();
  EXPECT_THAT(references, testing::ElementsAre(1, 1));
  EXPECT_EQ(posted.get_ref_count(), 0);
}

}  // namespace
}  // namespace warpline::test
