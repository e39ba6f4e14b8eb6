// What the video instructions do in one lane, once their operands' bytes are selected.
//
// Since Volta the assembler makes the scalar ones from other instructions, and not quite as the manual has it.
// These follow the assembler.
#pragma once

#include "warpline/isa/lanes/floating.h"

namespace warpline::lanes {

enum class Video : U8 { add, subtract, distance, minimum, maximum, average, shift_left, shift_right, compare };

struct VideoOptions {
  enum Secondary : U32 { add, min, max, none };

  U32 result_is_signed : 1;
  U32 a_is_signed : 1;
  U32 b_is_signed : 1;
  U32 saturates : 1;
  U32 clamps_shift : 1;
  U32 secondary : 2;
  U32 relations : 3;
  U32 result_bytes : 3;
  U32 elements : 4;  // Of a SIMD result: a bit for each that is wanted.
  U32 negates_product : 1;
  U32 negates_addend : 1;
  U32 adds_one : 1;
  U32 scale : 4;
  U32 unused : 8;
};

template <Video kOperation, typename T>
T video_operation(T a, T b, VideoOptions options) {
  const U32 count = options.clamps_shift != 0 ? minimum<T>(b, 32) : b & 31;
  // clang-format off
  switch (kOperation) {
    case Video::add: return a + b;
    case Video::subtract: return a - b;
    case Video::distance: return absolute<T>(a - b);
    case Video::minimum: return minimum(a, b);
    case Video::maximum: return maximum(a, b);
    case Video::average: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Video::shift_left: return shift_left<Unsigned<T>>(a, count);
    case Video::shift_right: return shift_right(a, count);
    default: return (relation(a, b) & options.relations) != 0 ? 1 : 0;
  }
  // clang-format on
}

inline S64 extend_word(U32 word, bool is_signed) { return is_signed ? S64{static_cast<S32>(word)} : S64{word}; }

template <Video kOperation>
U32 scalar_video(U32 a, U32 b, U32 c, VideoOptions options) {
  constexpr bool kShifts = kOperation == Video::shift_left || kOperation == Video::shift_right;
  const bool is_signed = options.result_is_signed;
  S64 value =
      video_operation<kOperation>(extend_word(a, options.a_is_signed), extend_word(b, options.b_is_signed), options);
  if (options.saturates != 0) {
    if (kShifts) {
      value = static_cast<S32>(clamp_to_bits(extract_field(value, 0, 34), 32, is_signed));
    } else if (options.result_bytes < 4) {
      value = minimum<U64>(value, low_ones<U64>(8 * options.result_bytes - options.result_is_signed));
    } else {
      value = is_signed ? saturate32(value) : maximum<S64>(value, 0);
    }
  }
  if (kOperation == Video::add || kOperation == Video::subtract) value = static_cast<S32>(value);
  if (options.secondary == VideoOptions::none) return value;
  if (options.secondary == VideoOptions::add) return value + c;
  const bool is_less = is_signed ? value < static_cast<S32>(c) : static_cast<U64>(value) < c;
  return is_less == (options.secondary == VideoOptions::min) ? value : c;
}

inline U32 video_multiply_add(S32 a, S32 b, S32 c, VideoOptions options) {
  const S64 product = multiply_wide(a, b);
  const S64 sum = (options.negates_product != 0 ? -product : product) + (options.negates_addend != 0 ? -S64{c} : c);
  const bool is_signed = options.a_is_signed | options.b_is_signed | options.negates_product | options.negates_addend;
  const S64 total = sum + options.adds_one;
  const S64 scaled = is_signed ? total >> options.scale : static_cast<S64>(static_cast<U64>(total) >> options.scale);
  return options.saturates != 0 ? clamp_to_bits(scaled, 32, is_signed) : scaled;
}

template <Video kOperation, unsigned kCount>
U32 simd_video(U32 a, U32 b, U32 c, VideoOptions options) {
  constexpr U32 kElementBits = 32 / kCount;
  constexpr U32 kOnes = (1U << kElementBits) - 1;
  U32 merged = c;
  U32 sum = c;
  for (unsigned index = 0; index < kCount; ++index) {
    const U32 position = index * kElementBits;
    const auto element = [position](U32 word, U32 is_signed) {
      const U32 sign = is_signed << (kElementBits - 1);
      return static_cast<S32>(((word >> position & kOnes) ^ sign) - sign);
    };
    const S32 exact =
        video_operation<kOperation>(element(a, options.a_is_signed), element(b, options.b_is_signed), options);
    const U32 value = options.saturates != 0 ? clamp_to_bits(exact, kElementBits, options.result_is_signed) : exact;
    const U32 wanted = 0 - (options.elements >> index & 1U);
    merged ^= (merged ^ value << position) & (kOnes & wanted) << position;
    sum += value & wanted;
  }
  return options.secondary == VideoOptions::add ? sum : merged;
}

}  // namespace warpline::lanes
