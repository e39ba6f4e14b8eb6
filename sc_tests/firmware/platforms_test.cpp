// The driver and the GPU on other kinds of CPU, bus, memory and interrupt controller.
#include <gmock/gmock.h>

#include <utility>

#include "driver_fixture.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;

TEST_F(DriverTest, PollsWithoutAWaitCallback) {
  slot.platform.wait = nullptr;
  run([&] { soc.check_vector_add(stream, 100); });
}

TEST_F(DriverTest, WritesNothingToAnotherDevice) {
  slot.platform.read = [](void* /*context*/, std::uint32_t /*offset*/) { return 1U; };
  slot.platform.write = [](void* /*context*/, std::uint32_t offset, std::uint32_t /*value*/) { FAIL() << offset; };
  soc.run([&] {
    auto* other = soc.make<wl_gpu>();
    EXPECT_EQ(wl_gpu_open(other, &slot.platform), WL_NO_DEVICE);
    EXPECT_THAT(other->message, testing::HasSubstr("base address"));
  });
}

TEST_F(DriverTest, WorksBehindAControllerThatSeesOnlyEdges) {
  static bool pending = false;
  sc_core::sc_spawn([this] {
    for (;; pending = true) sc_core::wait(slot.interrupt.posedge_event());
  });
  slot.platform.wait = [](void* /*context*/) {
    for (int i = 0; i < 10'000 && !pending; ++i) sc_core::wait(10, sc_core::SC_NS);
    return std::exchange(pending, false);
  };
  run([&] {
    soc.launch(stream, soc.function(gpu, kPtx, "say"), 1, 1);
    soc.finish(stream);
  });
  EXPECT_EQ(slot.printed.size(), 9000);
}

TEST_F(DriverTest, SaysThatTheGpuCannotReachIt) {
  slot.platform.bus_address = nullptr;
  run([&] {
    std::uint64_t address = 0;
    expect_refusal(wl_memory_allocate(gpu, 4, &address), WL_FAULTED, "cannot write to its wl_gpu");
    EXPECT_EQ(gpu->fault, WL_FAULT_BUS_ERROR);
  });
}

TEST_F(DriverTest, NoticesTheResetLine) {
  run([&] {
    soc.pulse_reset();
    expect_refusal(wl_gpu_service(gpu), WL_NO_DEVICE, "was reset");
    ASSERT_EQ(wl_gpu_reset(gpu), WL_OK);
    soc.check_vector_add(soc.stream(gpu), 100);
  });
}

// Some cores preset the status, leave the streaming width 0, and allow no target to wait.
TEST_F(DriverTest, RunsOnACoreThatTakesLibertiesWithTheProtocol) {
  static const auto access = [](void* context, tlm::tlm_command command, std::uint32_t offset, std::uint32_t& value) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(offset);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(&value));
    payload.set_data_length(sizeof value);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    const sc_dt::uint64 deltas = sc_core::sc_delta_count();
    sc_core::sc_time delay;
    static_cast<Soc<>&>(static_cast<SocBase::Slot*>(context)->soc)
        .gpus[0]
        .registers.get_base_export()
        ->b_transport(payload, delay);
    EXPECT_EQ(sc_core::sc_delta_count(), deltas);
    sc_core::wait(delay);
    return payload.get_response_status();
  };
  slot.platform.read = [](void* context, std::uint32_t offset) {
    std::uint32_t value = 0;
    access(context, tlm::TLM_READ_COMMAND, offset, value);
    return value;
  };
  slot.platform.write = [](void* context, std::uint32_t offset, std::uint32_t value) {
    access(context, tlm::TLM_WRITE_COMMAND, offset, value);
  };
  soc.ram.allow_dmi(false);
  run([&] {
    soc.check_vector_add(stream, 100);
    std::uint32_t value = 0;
    EXPECT_EQ(access(&slot, tlm::TLM_WRITE_COMMAND, WL_REG_ID, value), tlm::TLM_COMMAND_ERROR_RESPONSE);
  });
}

struct SilentTarget : sc_core::sc_module {
  explicit SilentTarget(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &SilentTarget::b_transport);
  }
  void b_transport(tlm::tlm_generic_payload& /*payload*/, sc_core::sc_time& /*delay*/) {}
  tlm_utils::simple_target_socket<SilentTarget> socket{"socket"};
};

struct Board : sc_core::sc_module {
  explicit Board(const sc_core::sc_module_name& name) : sc_module(name) {
    soc.bus.for_target(0, 4096).bind(silent.socket);
  }
  Soc<> soc;
  SilentTarget silent{"silent"};
};

TEST(Driver, NamesATargetThatSetsNoStatus) {
  Board board("board");
  board.soc.run([&] {
    wl_stream* stream = board.soc.stream(board.soc.open());
    const wl_packet copy = wl_copy_packet(SocBase::allocate(stream->gpu, 4), 0, 4, WL_FLAG_SOURCE_ON_BUS);
    ASSERT_EQ(wl_stream_submit(stream, &copy), WL_OK);
    EXPECT_EQ(wl_stream_finish(stream), WL_FAULTED);
    EXPECT_THAT(stream->gpu->message, HasSubstr("TLM_INCOMPLETE_RESPONSE"));
  });
}

TEST(Driver, LocatesSharedMemoryInTheCarveOut) {
  Soc<> soc({"tiny", {"memory.shared=true"}});
  soc.run([&] {
    wl_platform cramped = soc.slots[0].platform;
    cramped.carve_out_bytes -= 1;
    EXPECT_EQ(wl_gpu_open(soc.make<wl_gpu>(), &cramped), WL_BAD_ARGUMENT);

    wl_stream* stream = soc.stream(soc.open());
    const std::uint64_t sums = soc.start_vector_add(stream, 100);
    soc.finish(stream);
    std::uint64_t on_bus = 0;
    ASSERT_EQ(wl_memory_locate(stream->gpu, sums + 10 * sizeof(float), &on_bus), WL_OK);
    float sum = 0;
    ASSERT_EQ(soc.transport(tlm::TLM_READ_COMMAND, on_bus, &sum, sizeof sum), tlm::TLM_OK_RESPONSE);
    EXPECT_EQ(sum, 15);
  });
}

TEST(Driver, DrivesTwoWideGpusWithoutDmi) {
  Soc<64, 128> soc(2, {"tiny"});
  soc.ram.allow_dmi(false);
  soc.run([&] {
    wl_stream* first = soc.stream(soc.open(0));
    wl_stream* second = soc.stream(soc.open(1));
    const std::uint64_t sums = soc.start_vector_add(first, 3000);
    soc.check_vector_add(second, 500);
    soc.expect_sums(first, sums, 3000);
    EXPECT_EQ(wl_stream_follow(first, second), WL_BAD_ARGUMENT);
  });
}

}  // namespace
}  // namespace warpline::test
