#include "warpline/ptx/execute/memory.h"

#include "warpline/ptx/execute/addressing.h"
#include "warpline/ptx/execute/lanewise.h"

namespace warpline::ptx {
namespace {

using lanes::S16, lanes::S8, lanes::U16, lanes::U32, lanes::U8;

template <typename Element, unsigned kCount>
struct Load {
  static constexpr unsigned kBytes = sizeof(Element) * kCount;
  static constexpr unsigned kHalf = kWidth / 2;
  using Words = std::array<Row, kCount>;

  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    Placement<Path, kBytes> at;
    if (!at.place(op, context, active, Direction::read)) return run_slowly(op, context, active);
    const std::byte* const data = at.data;
    const Row& offsets = at.offsets;
    if (at.pattern == at.linear) {
      const std::byte* const first = data + at.origin;
      return fetch<Path>(op, context, active, [first](std::size_t lane) { return first + lane * kBytes; });
    }
    // Blocks that are 16 threads wide make each half of a warp regular, though not the whole.
    const Row leaders = halves(offsets[0], offsets[kHalf]);
    if (at.pattern == at.uniform || at.holds(kAllLanes, [&](unsigned lane) { return offsets[lane] ^ leaders[lane]; })) {
      return fetch_uniform_halves<Path>(op, context, active, data + offsets[0], data + offsets[kHalf]);
    }
    if (kBytes == 4 &&
        at.holds(kAllLanes, [&](unsigned lane) { return offsets[lane] ^ (leaders[lane] + lane % kHalf * 4); })) {
      Row row;
      std::memcpy(&row[0], data + offsets[0], sizeof row / 2);
      std::memcpy(&row[kHalf], data + offsets[kHalf], sizeof row / 2);
      return lanes::assign<Path>(context.row(op.out[0]), row, active);
    }
    fetch<Path>(op, context, active, [&](unsigned lane) { return data + offsets[lane]; });
  }

 private:
  static U32 word_at(const std::byte* first, unsigned index) {
    Element element;
    std::memcpy(&element, first + index * sizeof element, sizeof element);
    return word_of(element, 0);
  }

  static Row halves(U32 low, U32 high) {
    return lanes::make_row([=](unsigned lane) { return lane < kHalf ? low : high; });
  }

  template <typename Path, typename Pointer>
  static void fetch(const Op& op, const Banks& banks, Mask active, Pointer pointer) {
    Words words;
    for (unsigned lane = 0; lane < kWidth; ++lane) {
      for (unsigned index = 0; index < kCount; ++index) words[index][lane] = word_at(pointer(lane), index);
    }
    for (unsigned index = 0; index < kCount; ++index) lanes::assign<Path>(banks.row(op.out[index]), words[index], active);
  }

  template <typename Path>
  static void fetch_uniform_halves(const Op& op, const Banks& banks, Mask active, const std::byte* low,
                                   const std::byte* high) {
    for (unsigned index = 0; index < kCount; ++index) {
      lanes::assign<Path>(banks.row(op.out[index]), halves(word_at(low, index), word_at(high, index)), active);
    }
  }

  [[gnu::noinline]] static void run_slowly(const Op& op, Context& context, Mask active) {
    const LanePointers pointers = locate_lanes(op, context, active, kBytes, Direction::read);
    for (const unsigned lane : LanesOf{active}) {
      for (unsigned index = 0; index < kCount; ++index) context.row(op.out[index])[lane] = word_at(pointers[lane], index);
    }
  }
};

template <typename Element, unsigned kCount>
struct Store {
  static constexpr unsigned kBytes = sizeof(Element) * kCount;

  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    Placement<Path, kBytes> at;
    if (!at.place(op, context, active, Direction::write)) return run_slowly(op, context, active);
    if (kBytes == 4 && at.pattern == at.linear) return Path::store(at.data + at.origin, context.row(op.in[2]), active);
    put(op, context, active, [&](unsigned lane) { return at.data + at.offsets[lane]; });
  }

 private:
  template <typename Pointer>
  static void put(const Op& op, const Banks& banks, Mask active, Pointer pointer) {
    std::array<const Row*, kCount> rows;
    for (unsigned index = 0; index < kCount; ++index) rows[index] = &banks.row(op.in[2 + index]);
    for (const unsigned lane : LanesOf{active}) {
      std::array<Element, kCount> elements;
      for (unsigned index = 0; index < kCount; ++index) elements[index] = static_cast<Element>((*rows[index])[lane]);
      std::memcpy(pointer(lane), &elements, kBytes);
    }
  }

  [[gnu::noinline]] static void run_slowly(const Op& op, Context& context, Mask active) {
    const LanePointers pointers = locate_lanes(op, context, active, kBytes, Direction::write);
    put(op, context, active, [&](unsigned lane) { return pointers[lane]; });
  }
};

}  // namespace

const Handlers& load_handlers(unsigned bytes, bool is_signed) {
  if (bytes == 1) return is_signed ? kVectorised<Load<S8, 1>> : kVectorised<Load<U8, 1>>;
  if (bytes == 2) return is_signed ? kVectorised<Load<S16, 1>> : kVectorised<Load<U16, 1>>;
  if (bytes == 4) return kVectorised<Load<U32, 1>>;
  return bytes == 8 ? kVectorised<Load<U32, 2>> : kVectorised<Load<U32, 4>>;
}

const Handlers& store_handlers(unsigned bytes) {
  if (bytes < 4) return bytes == 1 ? kVectorised<Store<U8, 1>> : kVectorised<Store<U16, 1>>;
  if (bytes == 4) return kVectorised<Store<U32, 1>>;
  return bytes == 8 ? kVectorised<Store<U32, 2>> : kVectorised<Store<U32, 4>>;
}

}  // namespace warpline::ptx
