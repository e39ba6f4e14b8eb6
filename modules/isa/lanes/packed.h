// Rows that hold two 16-bit floats in each word, as floats and back.
#pragma once

#include "warpline/isa/lanes/half.h"
#include "warpline/isa/lanes/simd.h"

namespace warpline::lanes {

/// In an order that only the Packing that made it knows.
struct alignas(64) Unpacked : std::array<float, std::size_t{2} * kWidth> {};

/// Packing rounds to nearest. A NaN must be that of settle_nan.
template <typename Element, typename Path>
struct Packing {
  static Unpacked unpack(const Row& row) {
    Unpacked floats;
    for (unsigned lane = 0; lane < kWidth; ++lane) {
      floats[lane] = to_float(static_cast<Element>(row[lane] & 0xFFFF));
      floats[kWidth + lane] = to_float(static_cast<Element>(row[lane] >> 16));
    }
    return floats;
  }

  static Row pack(const Unpacked& floats) {
    return make_row([&](unsigned lane) { return narrowed(floats[lane]) | narrowed(floats[kWidth + lane]) << 16; });
  }

 private:
  static U32 narrowed(float a) {
    return std::is_same_v<Element, Half> ? static_cast<U32>(to_half(a)) : static_cast<U32>(to_bfloat(a));
  }
};

#if defined(__x86_64__)

template <>
struct Packing<Half, Avx2> {
  [[WARPLINE_AVX2]] static Unpacked unpack(const Row& row) {
    Unpacked floats;
    for (std::size_t lane = 0; lane < kWidth; lane += 4) {
      _mm256_store_ps(&floats[2 * lane], _mm256_cvtph_ps(_mm_load_si128(reinterpret_cast<const __m128i*>(&row[lane]))));
    }
    return floats;
  }

  [[WARPLINE_AVX2]] static Row pack(const Unpacked& floats) {
    Row row;
    for (std::size_t lane = 0; lane < kWidth; lane += 8) {
      const __m128i low = _mm256_cvtps_ph(_mm256_load_ps(&floats[2 * lane]), _MM_FROUND_TO_NEAREST_INT);
      const __m128i high = _mm256_cvtps_ph(_mm256_load_ps(&floats[2 * lane + 8]), _MM_FROUND_TO_NEAREST_INT);
      _mm256_store_si256(reinterpret_cast<__m256i*>(&row[lane]), _mm256_set_m128i(high, low));
    }
    return row;
  }
};

// The masked intrinsics spare GCC 12's false warning about the others.
template <>
struct Packing<Half, Avx512> {
  [[WARPLINE_AVX512]] static Unpacked unpack(const Row& row) {
    Unpacked floats;
    for (std::size_t lane = 0; lane < kWidth; lane += 8) {
      const __m256i halves = _mm256_load_si256(reinterpret_cast<const __m256i*>(&row[lane]));
      _mm512_store_ps(&floats[2 * lane], _mm512_maskz_cvtph_ps(0xFFFF, halves));
    }
    return floats;
  }

  [[WARPLINE_AVX512]] static Row pack(const Unpacked& floats) {
    Row row;
    for (std::size_t lane = 0; lane < kWidth; lane += 16) {
      const __m256i low = _mm512_maskz_cvtps_ph(0xFFFF, _mm512_load_ps(&floats[2 * lane]), _MM_FROUND_TO_NEAREST_INT);
      const __m256i high =
          _mm512_maskz_cvtps_ph(0xFFFF, _mm512_load_ps(&floats[2 * lane + 16]), _MM_FROUND_TO_NEAREST_INT);
      _mm512_store_si512(&row[lane], _mm512_maskz_inserti64x4(0xFF, _mm512_castsi256_si512(low), high, 1));
    }
    return row;
  }
};

#endif

}  // namespace warpline::lanes
