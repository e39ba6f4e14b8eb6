// Where a line lives: in which L2 slice and DRAM channel, and where within them.
#pragma once

#include <cstdint>

namespace warpline {

/// Deals numbers out to any count of buckets, without dividing. Each aligned run of `count` numbers has one in every
/// bucket, so a dense range spreads perfectly; each run starts at a hashed bucket, so strides spread too.
class Interleave {
 public:
  struct Place {
    unsigned bucket = 0;
    std::uint64_t index = 0;  // Dense within the bucket.
  };

  explicit Interleave(std::uint32_t count) : reciprocal_((std::uint64_t{1} << 63) / count + 1), count_(count) {}

  [[nodiscard]] std::uint32_t count() const { return count_; }

  /// One-to-one while `number * count` is below 2^63. The bucket is in range for any number.
  [[nodiscard]] Place operator()(std::uint64_t number) const {
    const auto run = static_cast<std::uint64_t>((__uint128_t{number} * reciprocal_) >> 63);
    const std::uint64_t bucket = wrap(number - run * count_ + first_bucket(run));
    return {static_cast<unsigned>(bucket < count_ ? bucket : 0), run};
  }

  [[nodiscard]] std::uint64_t number_at(Place place) const {
    return place.index * count_ + wrap(place.bucket + count_ - first_bucket(place.index));
  }

 private:
  [[nodiscard]] std::uint64_t first_bucket(std::uint64_t run) const {
    const std::uint64_t hash = run * 0x9e3779b97f4a7c15;
    return ((hash ^ hash >> 32) * 0xd6e8feb86659fd93 >> 32) * count_ >> 32;
  }
  [[nodiscard]] std::uint64_t wrap(std::uint64_t bucket) const { return bucket >= count_ ? bucket - count_ : bucket; }

  std::uint64_t reciprocal_;
  std::uint32_t count_;
};

/// Takes physical addresses. Slice `s` belongs to channel `s / slices_per_channel()`.
class AddressMap {
 public:
  AddressMap(unsigned line_bytes, unsigned channels, unsigned slices_per_channel);

  [[nodiscard]] unsigned slices() const { return slices_.count(); }
  [[nodiscard]] unsigned slices_per_channel() const { return slices_per_channel_; }
  [[nodiscard]] unsigned channels() const { return slices() / slices_per_channel_; }

  /// The slice of a line, and its index there. A slice's lines are numbered densely, in the order of their addresses.
  [[nodiscard]] Interleave::Place place_of(std::uint64_t address) const { return slices_(address >> line_shift_); }
  [[nodiscard]] unsigned slice_of(std::uint64_t address) const { return place_of(address).bucket; }
  [[nodiscard]] std::uint64_t line_at(Interleave::Place place) const { return slices_.number_at(place) << line_shift_; }

 private:
  Interleave slices_;
  unsigned line_shift_;
  unsigned slices_per_channel_;
};

}  // namespace warpline
