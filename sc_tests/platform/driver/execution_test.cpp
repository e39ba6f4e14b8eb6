#include <cfenv>
#include <thread>

#include "device_fixture.h"

namespace warpline::driver {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using StreamOrder = DeviceTest;
using Launches = DeviceTest;
using HostSide = DeviceTest;

TEST_F(StreamOrder, TheDefaultStreamAndBlockingStreamsTakeTurns) {
  start();
  const StreamId before = device->streams().create();
  append(1, before, 2 * kLong);
  device->streams().destroy(before);
  append(2, kDefaultStream, kLong);
  append(3, device->streams().create());
  EXPECT_EQ(digits(), 123);
}

TEST_F(StreamOrder, ANonBlockingStreamOvertakesTheDefaultOneUnlessItWaitsForAnEvent) {
  start();
  Streams& streams = device->streams();
  const StreamId fast = streams.create(false);
  const EventId done = streams.create_event();
  append(2, kDefaultStream, kLong);
  streams.record(done, kDefaultStream);
  append(1, fast);
  streams.make_wait(fast, done);
  streams.destroy(done);
  append(3, fast);
  EXPECT_EQ(digits(), 123);
}

TEST_F(StreamOrder, EventsBracketAKernel) {
  start();
  Streams& streams = device->streams();
  const EventId before = streams.create_event();
  const EventId after = streams.create_event();
  EXPECT_TRUE(streams.has_happened(after));
  EXPECT_STATUS(streams.time_of(after), Status::invalid_handle);

  ASSERT_NE(module->function("append"), nullptr);  // Decoding it would take time between the events.
  streams.record(before, kDefaultStream);
  append(1, kDefaultStream, kLong);
  streams.record(after, kDefaultStream);
  EXPECT_FALSE(streams.has_happened(after));
  EXPECT_FALSE(streams.is_idle(kDefaultStream));
  streams.synchronize(after);

  EXPECT_TRUE(streams.is_idle(kDefaultStream));
  const std::chrono::duration<double, std::nano> between = *streams.time_of(after) - *streams.time_of(before);
  const double overhead = config.command.launch_ns + 2 * config.command.packet_ns;
  EXPECT_NEAR(between.count(), kernels.at(0).end_ns - kernels.at(0).start_ns + overhead, 3);
}

TEST_F(StreamOrder, AQueueLongerThanItsRingKeepsItsOrder) {
  start();
  std::uint32_t expected = 0;
  for (std::uint32_t i = 0; i < 2500; ++i) {
    append(i);
    expected = expected * 10 + i;
  }
  EXPECT_EQ(digits(), expected);
  EXPECT_EQ(kernels.size(), 2500);
}

TEST_F(StreamOrder, StreamsKeepTheirNumbersWhileTheirRingsAreReused) {
  start();
  for (std::uint32_t i = 1; i <= 5; ++i) {
    const StreamId stream = device->streams().create();
    append(i, stream);
    device->streams().synchronize(stream);
    device->streams().destroy(stream);
    EXPECT_EQ(kernels.back().stream, i);
    EXPECT_STATUS(append(0, stream), Status::invalid_handle);
  }
  append(6);
  EXPECT_EQ(digits(), 123456);
  EXPECT_EQ(kernels.back().stream, 0);
  // One ring for the driver's own packets, one for the default stream, and one for the other five.
  EXPECT_EQ(device->read_register(WL_REG_STREAMS + 3 * sizeof(wl_ring) + offsetof(wl_ring, slots)), 0);
}

TEST_F(Launches, WhatCannotRunIsRefusedAndTheDeviceGoesOn) {
  start();
  Function& await = *module->function("await");
  const auto launch = [&](const Launch& shape) { device->launch(await, shape, number); };
  EXPECT_STATUS(launch({{0}, {}}), Status::invalid_shape);
  EXPECT_STATUS(launch({{1, 65536}, {}}), Status::invalid_shape);
  EXPECT_STATUS(launch({{}, {33, 32}}), Status::invalid_shape);
  EXPECT_STATUS(launch({{}, {65}}), Status::invalid_value);
  EXPECT_STATUS(launch({{}, {}, 47 * kKiB + 1}), Status::invalid_value);
  EXPECT_STATUS(await.allow_dynamic_shared(config.sm.resources.shared_kib * kKiB - 1023), Status::invalid_value);
  EXPECT_STATUS(device->launch(await, {}, 1), Status::invalid_value);
  EXPECT_EQ(module->function("absent"), nullptr);

  append(1);
  await.allow_dynamic_shared(60 * kKiB);
  launch({{}, {64}, 60 * kKiB});
  device->synchronize();
  EXPECT_EQ(kernels.at(1).shared_bytes, 61 * kKiB);
}

TEST_F(Launches, OnlyARealRegisterCountCanRefuseOne) {
  start({"sm.registers=1024", "sm.register_granule=32"});
  Function& function = *module->function("append");
  const auto launch = [&] { device->launch(function, {{}, {512}}, number, 0, 0); };
  ASSERT_GT(function.registers(), 2);
  launch();
  device->synchronize();
  EXPECT_EQ(kernels.size(), 1);

  function.set_registers(4);
  EXPECT_EQ(function.max_block_threads(), 256);
  EXPECT_STATUS(launch(), Status::out_of_registers);
}

TEST_F(Launches, PrintedTextComesWholeAndInOrderAtSynchronisation) {
  start();
  constexpr std::uint32_t kLines = 1000;  // Several times what the record ring holds.
  device->launch(*module->function("count_to"), {}, kLines);
  while (kernels.empty()) device->advance(10us);
  EXPECT_EQ(output, "");
  device->synchronize();
  std::string expected;
  for (std::uint32_t i = 1; i <= kLines; ++i) expected += std::to_string(i) + '\n';
  EXPECT_EQ(output, expected);
}

TEST_F(Launches, AFaultStaysUntilAReset) {
  start();
  append_at(number + 2, 1);
  EXPECT_STATUS(device->synchronize(), Status::misaligned_address);
  EXPECT_STATUS(append(1), Status::misaligned_address);
  EXPECT_STATUS(device->charge_api_call(), Status::misaligned_address);
  EXPECT_THAT(stops, ElementsAre(Status::misaligned_address));

  device->reset();
  module = &device->load(kKernels);
  number = device->upload(std::vector<std::uint32_t>{4});
  append(2);
  EXPECT_EQ(digits(), 42);
}

TEST_F(Launches, BadCodeIsNamedByFileAndLine) {
  start();
  EXPECT_STATUS(device->load(".version 7.0\n.target sm_70\n}\n", "broken.ptx"), Status::bad_code);
  EXPECT_THAT(device->failure()->what(), testing::HasSubstr("broken.ptx:3"));
}

TEST_F(HostSide, ItsRoundingModeNeitherReachesAKernelNorIsLost) {
  start();
  Module& adder = device->load(R"(
    .version 7.0
    .target sm_70
    .address_size 64
    .entry add(.param .u64 sum, .param .f32 x) {
      .reg .u64 %sum;
      .reg .f32 %x;
      ld.param.u64 %sum, [sum];
      ld.param.f32 %x, [x];
      add.rn.f32 %x, %x, 0f3F800000;
      st.global.f32 [%sum], %x;
      ret;
    })");
  std::fesetround(FE_UPWARD);
  device->launch(*adder.function("add"), {}, number, 0x1p-30F);
  EXPECT_EQ(digits(), 0x3F800000U);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
}

TEST_F(HostSide, TheCycleBoundStopsAnEndlessKernelOnTheCycle) {
  start({}, {.max_cycles = 123457});
  device->launch(*module->function("await"), {}, number);
  device->write_register(WL_REG_CORE_KHZ, 1234567);
  EXPECT_STATUS(device->synchronize(), Status::cycle_bound);
  EXPECT_EQ(device->cycle(), 123457);
  EXPECT_EQ(progress.back().cycles, 123457);
  EXPECT_GE(progress.size(), 4);  // About 100 us have passed.
}

TEST_F(HostSide, TimePassesOnlyWhenItIsSpent) {
  start({"host.api_call_ns=250"});
  append(1);
  const Time launched = device->now();
  append(2);
  EXPECT_EQ(device->now(), launched);
  device->charge_api_call();
  device->advance(45us);
  EXPECT_EQ(device->now() - launched, 45250ns);
  EXPECT_EQ(kernels.size(), 2);
}

TEST_F(HostSide, AThreadThatWaitsLetsInTheOneItWaitsFor) {
  start();
  auto turn = device->take_turn();
  device->launch(*module->function("await"), {}, number);
  std::thread other([this] {
    const auto own_turn = device->take_turn();
    append(7, device->streams().create(false));
  });
  EXPECT_EQ(digits(), 7);
  turn.unlock();
  other.join();
}

TEST_F(HostSide, TheFactoryChoosesThePlatform) {
  const auto with_three_sms = [](Host& host, GpuConfig changed, const GpuOptions& options) {
    changed.sm.count = 3;
    return make_default_platform(host, changed, options);
  };
  start({"sm.count=1"}, {.make_platform = with_three_sms});
  EXPECT_EQ(device->properties().sm_count, 3);
}

}  // namespace
}  // namespace warpline::driver
