// Rows of lanes, and the host instruction sets that process them.
//
// Work on rows is written once, as plain loops in a `Body::run<Path>`. `Path::enter<Body>` inlines all of it into a
// function that is compiled for the path's instruction set, where the compiler turns the loops into vector code.
// A body can enter another, to keep that one out of line.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "warpline/isa/lanes/row.h"

namespace warpline::lanes {

struct Portable {
  static bool supported() { return true; }

  template <typename Body, typename... Args>
  [[gnu::flatten, gnu::noinline]] static void enter(Args... args) {
    Body::template run<Portable>(args...);
  }

  static Mask nonzero(const Row& row) {
    Mask mask = 0;
    for (unsigned lane = 0; lane < kWidth; ++lane) mask |= kLaneBit[lane] & (row[lane] != 0 ? kAllLanes : 0);
    return mask;
  }

  static Row permute(const Row& row, const Row& sources) {
    return make_row([&](unsigned lane) { return row[sources[lane] % kWidth]; });
  }

  /// Writes the chosen lanes' words, and touches no others.
  static void store(void* to, const Row& row, Mask lanes) {
    if (lanes == kAllLanes) {
      std::memcpy(to, &row, sizeof row);
      return;
    }
    for (const unsigned lane : LanesOf{lanes}) std::memcpy(static_cast<std::byte*>(to) + 4 * lane, &row[lane], 4);
  }
};

#if defined(__x86_64__)

#define WARPLINE_AVX2 gnu::target("avx2,fma,f16c,bmi,bmi2")
#define WARPLINE_AVX512 gnu::target("avx2,fma,f16c,bmi,bmi2,avx512f,avx512vl,avx512bw,avx512dq,avx512cd")

struct Avx2 : Portable {
  /// Every processor that has these also has F16C.
  static bool supported() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  }

  template <typename Body, typename... Args>
  [[WARPLINE_AVX2, gnu::flatten, gnu::noinline]] static void enter(Args... args) {
    Body::template run<Avx2>(args...);
  }

  [[WARPLINE_AVX2]] static Mask nonzero(const Row& row) {
    Mask zeros = 0;
    for (unsigned lane = 0; lane < kWidth; lane += 8) {
      const __m256i is_zero = _mm256_cmpeq_epi32(eight(row, lane), _mm256_setzero_si256());
      zeros |= static_cast<Mask>(_mm256_movemask_ps(_mm256_castsi256_ps(is_zero))) << lane;
    }
    return ~zeros;
  }

  [[WARPLINE_AVX2]] static void store(void* to, const Row& row, Mask lanes) {
    int* const words = static_cast<int*>(to);
    if (lanes == kAllLanes) {
      for (unsigned lane = 0; lane < kWidth; lane += 8) {
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(words + lane), eight(row, lane));
      }
      return;
    }
    for (unsigned lane = 0; lane < kWidth; lane += 8) {
      const __m256i bits = eight(kLaneBit, lane);
      const __m256i chosen = _mm256_cmpeq_epi32(_mm256_and_si256(_mm256_set1_epi32(lanes), bits), bits);
      _mm256_maskstore_epi32(words + lane, chosen, eight(row, lane));
    }
  }

 private:
  [[WARPLINE_AVX2]] static __m256i eight(const Row& row, unsigned first) {
    return _mm256_load_si256(reinterpret_cast<const __m256i*>(&row[first]));
  }
};

struct Avx512 : Portable {
  static bool supported() {
    return Avx2::supported() && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
  }

  template <typename Body, typename... Args>
  [[WARPLINE_AVX512, gnu::flatten, gnu::noinline]] static void enter(Args... args) {
    Body::template run<Avx512>(args...);
  }

  [[WARPLINE_AVX512]] static Mask nonzero(const Row& row) {
    const __m512i low = _mm512_load_si512(&row[0]);
    const __m512i high = _mm512_load_si512(&row[16]);
    return _mm512_kunpackw(_mm512_test_epi32_mask(high, high), _mm512_test_epi32_mask(low, low));
  }

  [[WARPLINE_AVX512]] static Row permute(const Row& row, const Row& sources) {
    Row result;
    for (unsigned lane = 0; lane < kWidth; lane += 16) {
      const __m512i chosen = _mm512_load_si512(&sources[lane]);
      _mm512_store_si512(&result[lane],
                         _mm512_permutex2var_epi32(_mm512_load_si512(&row[0]), chosen, _mm512_load_si512(&row[16])));
    }
    return result;
  }

  [[WARPLINE_AVX512]] static void store(void* to, const Row& row, Mask lanes) {
    int* const words = static_cast<int*>(to);
    if (lanes == kAllLanes) {  // A later load can be forwarded from a plain store, but not from a masked one.
      _mm512_storeu_si512(words, _mm512_load_si512(&row[0]));
      _mm512_storeu_si512(words + 16, _mm512_load_si512(&row[16]));
      return;
    }
    _mm512_mask_storeu_epi32(words, static_cast<__mmask16>(lanes), _mm512_load_si512(&row[0]));
    _mm512_mask_storeu_epi32(words + 16, static_cast<__mmask16>(lanes >> 16), _mm512_load_si512(&row[16]));
  }
};

#else

struct Avx2 : Portable {
  static bool supported() { return false; }
};
using Avx512 = Avx2;

#endif

/// The lanes for which `word(lane)` is not zero.
template <typename Path, typename Word>
Mask lanes_where(Word word) {
  return Path::nonzero(make_row(word));
}

/// Sets the chosen lanes of a row that no other thread uses.
template <typename Path>
void assign(Row& to, const Row& from, Mask lanes) {
  if (lanes == kAllLanes) {
    Path::store(&to, from, kAllLanes);
    return;
  }
  for (unsigned lane = 0; lane < kWidth; ++lane) {
    const std::uint32_t chosen = (lanes & kLaneBit[lane]) != 0 ? ~0U : 0;
    to[lane] = (from[lane] & chosen) | (to[lane] & ~chosen);
  }
}

}  // namespace warpline::lanes
