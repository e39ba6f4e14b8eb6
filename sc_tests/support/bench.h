#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <vector>

#include "warpline/core/chip.h"
#include "warpline/test_support/protocol_checker.h"

namespace warpline::test {

/// A chip whose links are all checked. When the test ends, they must have been legal and every request answered.
class Bench {
 public:
  explicit Bench(const ClockConfig& clocks = {}, const MemoryConfig& memory = {}) : chip(clocks, memory) {}
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

  ~Bench() {
    for (const auto& checker : checkers_) {
      EXPECT_THAT(checker->violations(), testing::IsEmpty());
      EXPECT_EQ(checker->responses(), checker->requests()) << checker->name();
      EXPECT_EQ(checker->in_flight(), 0) << checker->name();
    }
    EXPECT_EQ(chip.requests.in_use(), 0);
  }

  template <typename Initiator, typename Target>
  ProtocolChecker& link(Initiator& from, Target& to) {
    checkers_.push_back(std::make_unique<ProtocolChecker>(sc_core::sc_gen_unique_name("checker")));
    checkers_.back()->insert(from, to);
    return *checkers_.back();
  }

  [[nodiscard]] std::uint64_t count(Counter counter, KernelId kernel = kNoKernel) const {
    return chip.ledger.of(kernel)[counter];
  }

  Chip chip;

 private:
  std::vector<std::unique_ptr<ProtocolChecker>> checkers_;
};

}  // namespace warpline::test
