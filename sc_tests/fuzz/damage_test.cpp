// A little of what scripts/fuzz does, with a fixed seed. --gtest_random_seed chooses other damage.
#include <gmock/gmock.h>

#include <array>
#include <cstring>
#include <random>

#include "parsers.h"
#include "warpline/config/input_file.h"
#include "warpline/cuda/fat_binary.h"
#include "warpline/gcn/metadata.h"

namespace warpline::fuzz {
namespace {

std::string damaged(std::string input, std::mt19937& random) {
  constexpr std::array<std::string_view, 5> kExtremes{"0", "-1", "4294967295", "99999999999999999999",
                                                      "\xFF\xFF\xFF\x7F"};
  const std::size_t at = random() % input.size();
  const std::size_t count = 1 + random() % 16;
  const std::string_view extreme = kExtremes[random() % kExtremes.size()];
  switch (random() % 6) {
    case 0:
      return input.substr(0, at);
    case 1:
      return input.erase(at, count);
    case 2:
      return input.insert(at, input.substr(random() % input.size(), count));
    case 3:
      return input.replace(at, extreme.size(), extreme);
    default:
      input[at] = static_cast<char>(input[at] ^ 1 << random() % 8);
      return input;
  }
}

class Damage : public testing::TestWithParam<Parser> {};

INSTANTIATE_TEST_SUITE_P(, Damage, testing::ValuesIn(all_parsers()),
                         [](const auto& each) { return std::string(each.param.name); });

TEST_P(Damage, IsRefusedOrHarmlessAndLeavesNoTrace) {
  constexpr int kRounds = 200;
  const Parser& parser = GetParam();
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  for (const std::string& seed : parser.seeds()) {
    ASSERT_TRUE(parser.accepts(seed));
    int refused = 0;
    for (int round = 0; round < kRounds; ++round) refused += parser.accepts(damaged(seed, random)) ? 0 : 1;
    EXPECT_GT(refused, 0);
    EXPECT_TRUE(parser.accepts(seed));
  }
}

TEST(Nesting, OfACodeObjectsMetadataCannotOverflowTheStack) {
  constexpr char kArrayOfOne = '\x91';
  EXPECT_THROW(gcn::read_packed_metadata(std::string(1 << 20, kArrayOfOne)), std::runtime_error);
}

TEST(FatBinary, RefusesAnImageThatClaimsMoreThanItCanHoldBeforeMakingRoomForIt) {
  constexpr std::size_t kExpandedBytesAt = 16 + 56;  // In the first image's header, which follows the container's.
  constexpr std::uint64_t kClaim = INT32_MAX;
  std::string bytes = read_bytes(PROGRAMS "/zstd.fatbin", kMaxConfigBytes);
  std::memcpy(&bytes[kExpandedBytesAt], &kClaim, sizeof kClaim);
  const cuda::FatBinary binary(bytes);
  EXPECT_THAT([&] { return std::pair(binary.cubin(75), binary.ptx(75)); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("more than it can hold")));
}

}  // namespace
}  // namespace warpline::fuzz
