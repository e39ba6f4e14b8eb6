#include "device_fixture.h"

namespace warpline::driver {
namespace {

using testing::Each;
using testing::ElementsAre;
using DeviceMemory = DeviceTest;

TEST_F(DeviceMemory, AllButTheTopSixteenthCanBeAllocatedAgainAndAgain) {
  start({"memory.size_mib=64"});
  device->reset();
  Memory& memory = device->memory();
  for (int round = 0; round < 3; ++round) {
    const Address first = memory.allocate(20 * kMiB);
    const Address second = memory.allocate(40 * kMiB);
    EXPECT_EQ(memory.free_bytes(), 0);
    EXPECT_STATUS(memory.allocate(1), Status::out_of_memory);
    memory.free(first);
    memory.free(second);
    memory.free(memory.allocate(60 * kMiB));
  }
  EXPECT_STATUS(memory.allocate(UINT64_MAX), Status::out_of_memory);
}

TEST_F(DeviceMemory, AllocationsAreAlignedAndDoNotShareBytes) {
  start();
  std::vector<Address> addresses;
  for (std::uint8_t size = 1; size < 20; ++size) {
    addresses.push_back(device->upload(std::vector<std::uint8_t>(size * 77, size)));
  }
  for (std::uint8_t size = 1; size < 20; ++size) {
    EXPECT_EQ(addresses[size - 1] % 256, 0);
    EXPECT_THAT(device->download<std::uint8_t>(addresses[size - 1], size * 77), Each(size));
  }
}

TEST_F(DeviceMemory, AnOverrunFaultsInsteadOfReachingTheNextAllocation) {
  start();
  const Address first = device->memory().allocate(2 * kMiB);
  static_cast<void>(device->memory().allocate(2 * kMiB));
  append_at(first + 2 * kMiB, 1);
  EXPECT_STATUS(device->synchronize(), Status::illegal_address);
}

TEST_F(DeviceMemory, AUseAfterFreeFaultsThoughTheMemoryIsInUseAgain) {
  start();
  device->memory().free(number);
  static_cast<void>(device->memory().allocate(4));
  append(1);
  EXPECT_STATUS(device->synchronize(), Status::illegal_address);
}

TEST_F(DeviceMemory, FreeWaitsForKernelsAndTakesOnlyWhatWasAllocated) {
  start();
  append(1, device->streams().create(false), kLong);
  device->memory().free(number);
  EXPECT_EQ(kernels.size(), 1);
  EXPECT_STATUS(device->memory().free(number), Status::invalid_value);
  EXPECT_STATUS(device->memory().free(module->variable("primes")->address), Status::invalid_value);
}

TEST_F(DeviceMemory, KernelsReachPinnedAndRegisteredMemory) {
  start();
  const Address pinned = device->memory().allocate(4, MemoryKind::pinned);
  std::uint32_t own = 4;
  device->memory().register_host(address_of(&own), 4);
  EXPECT_STATUS(device->memory().register_host(address_of(&own) - 4, 6), Status::already_pinned);
  append_at(pinned, 7);
  append_at(address_of(&own), 2);
  device->synchronize();
  EXPECT_EQ(*static_cast<std::uint32_t*>(pointer_to(pinned)), 7);
  EXPECT_EQ(own, 42);
}

TEST_F(DeviceMemory, AnAsynchronousCopyTakesPageableMemoryAsItWasAtTheCall) {
  start();
  append(1, kDefaultStream, kLong);
  std::uint32_t value = 5;
  device->transfers().copy({number}, {address_of(&value)}, {4}, kDefaultStream, Completion::asynchronous);
  value = 6;
  EXPECT_TRUE(kernels.empty());
  EXPECT_EQ(digits(), 5);
}

TEST_F(DeviceMemory, CopiesAndFillsLeaveWhatLiesBetweenRows) {
  start();
  const Address grid = device->upload(std::vector<std::uint8_t>(8, 0));
  const std::vector<std::uint8_t> source{1, 2, 3, 4, 5, 6};
  device->transfers().copy({grid, 4}, {address_of(source.data()), 3}, {2, 2});
  device->transfers().fill({grid + 3, 4}, 9, {1, 2});
  EXPECT_THAT(device->download<std::uint8_t>(grid, 8), ElementsAre(1, 2, 0, 9, 4, 5, 0, 9));
}

TEST_F(DeviceMemory, ACopyPastAnAllocationIsRefusedAndTheDeviceGoesOn) {
  start();
  EXPECT_STATUS(device->download<std::uint8_t>(number + 1, 4), Status::invalid_value);
  EXPECT_STATUS(device->transfers().fill({number, UINT64_MAX}, 0, {2, 2}), Status::invalid_value);
  append(3);
  EXPECT_EQ(digits(), 3);
}

TEST_F(DeviceMemory, VariablesStartWithTheirInitialValues) {
  start();
  const Variable primes = module->variable("primes").value();
  EXPECT_EQ(primes.bytes, 12);
  append_at(primes.address + 4, 7);
  EXPECT_THAT(device->download<std::uint32_t>(primes.address, 3), ElementsAre(2, 37, 5));
  EXPECT_FALSE(module->variable("squares"));
}

}  // namespace
}  // namespace warpline::driver
