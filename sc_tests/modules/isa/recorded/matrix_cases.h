// A kernel and seeded inputs for any matrix instruction. The tests run them here, and record_digests.cu on a real GPU.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace warpline::test {

/// Each block of kernel `k(data)` is one warp and one trial: it reads kHalfTrial words, and writes the next as many.
class MatrixCase {
 public:
  static constexpr unsigned kHalfTrial = 2048;

  /// `line` is an opcode. That of a sparse multiply is followed by a space and its selector.
  explicit MatrixCase(const std::string& line) : opcode_(line.substr(0, line.find(' '))) {
    if (opcode_ != line) selector_ = line.substr(opcode_.size());
    for (std::size_t dot = 0; (dot = opcode_.find('.', dot)) != std::string::npos;) {
      ++dot;
      const std::string part = opcode_.substr(dot, opcode_.find('.', dot) - dot);
      if (part.size() > 5 && part[0] == 'm' && part[1] <= '9') {
        m_ = std::stoi(part.substr(1));
        n_ = std::stoi(part.substr(part.find('n') + 1));
        k_ = std::stoi(part.substr(part.find('k') + 1));
      }
      for (const Element& element : kElements) {
        if (part == element.name) types_.push_back(element);
      }
    }
    if (has("wmma.mma") && types_.size() == 2) types_.insert(types_.begin() + 1, 2, kElements[0]);
  }

  [[nodiscard]] unsigned trials() const { return types_.size() == 4 ? 2 * kKinds : 1; }

  [[nodiscard]] std::string ptx() const {
    return ".version 8.7\n.target sm_89\n.address_size 64\n.shared .align 128 .b8 tile[8192];\n"
           ".visible .entry k(.param .u64 data) {\n"
           ".reg .b32 %r<40>, %lane, %at; .reg .f64 %d<20>; .reg .b64 %in, %out, %mine; .reg .pred %p;\n"
           "ld.param.u64 %in, [data]; mov.u32 %at, %ctaid.x; mad.wide.u32 %in, %at, 16384, %in;\n"
           "add.u64 %out, %in, 8192; mov.u32 %lane, %tid.x; mad.wide.u32 %mine, %lane, 4, %in;\n" +
           body() + "ret;\n}\n";
  }

  [[nodiscard]] std::vector<std::uint32_t> input(unsigned trials) const {
    std::vector<std::uint32_t> words(2 * kHalfTrial * trials);
    std::mt19937 random(1);
    for (unsigned trial = 0; trial < trials; ++trial) {
      std::uint32_t* const first = &words[2 * kHalfTrial * trial];
      if (types_.size() != 4) {
        std::generate_n(first, kHalfTrial, std::ref(random));
        continue;
      }
      for (unsigned matrix = 0; matrix < 3; ++matrix) {
        fill(first + 256 * matrix, registers(matrix), types_[matrix + 1], matrix == 2, trial % kKinds, random);
      }
      std::generate_n(first + 768, 32, [&] { return metadata(random); });
    }
    return words;
  }

  /// FNV-1a, by words.
  static std::uint64_t digest(const std::vector<std::uint32_t>& words) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const std::uint32_t word : words) hash = ((hash ^ hash >> 32) ^ word) * 0x100000001b3;
    return hash;
  }

 private:
  struct Element {
    const char* name;
    unsigned bits;
    unsigned exponent_bits;
  };
  static constexpr Element kElements[] = {
      {"f16", 16, 5}, {"bf16", 16, 8}, {"tf32", 32, 8}, {"f32", 32, 8}, {"f64", 64, 11}, {"e4m3", 8, 4}, {"e5m2", 8, 5},
      {"s32", 32, 0}, {"s8", 8, 0},    {"u8", 8, 0},    {"s4", 4, 0},   {"u4", 4, 0},    {"b1", 1, 0}};
  enum Kind { close, spread, any_finite, tiny, huge, few_bits, half_zeros, mostly_zeros, specials, subnormals, kKinds };

  [[nodiscard]] bool has(const char* text) const { return opcode_.find(text) != std::string::npos; }

  /// Of A, B, C or D, in words.
  [[nodiscard]] unsigned registers(unsigned matrix) const {
    const unsigned bits = types_[types_.size() == 1 ? 0 : (matrix + 1) % 4].bits;
    const bool is_f16 = bits == 16 && !has("bf16");
    if (has("wmma") && is_f16 && matrix < 2) return 8;
    const unsigned elements = matrix == 0 ? m_ * k_ / (has(".sp") ? 2 : 1) : (matrix == 1 ? k_ : m_) * n_;
    return elements * bits * (has("m8n8k4.") && !has("f64") ? 4 : 1) / 1024;
  }

  /// Matrix A starts at %r0, B at %r8, C at %r16 and D at %r32. %dN is %r2N and the next.
  [[nodiscard]] std::string vector(unsigned first, unsigned words) const {
    const unsigned step = has("f64") ? 2 : 1;
    std::string text;
    for (unsigned word = first; word < first + words; word += step) {
      text += (text.empty() ? "{%" : ", %") + std::string(step == 2 ? "d" : "r") + std::to_string(word / step);
    }
    return text + "}";
  }

  static std::string pair(unsigned word) {
    return "{%r" + std::to_string(word) + ", %r" + std::to_string(word + 1) + "}";
  }

  static std::string load_registers() {
    std::string text;
    for (unsigned word = 0; word < 26; ++word) {
      text += "ld.global.b32 %r" + std::to_string(word) + ", [%mine+" + std::to_string(128 * word) + "];\n";
      if (word % 2 == 1) text += "mov.b64 %d" + std::to_string(word / 2) + ", " + pair(word - 1) + ";\n";
    }
    return text;
  }

  [[nodiscard]] std::string store_results(unsigned words) const {
    std::string text;
    for (unsigned word = 32; word < 32 + words; ++word) {
      if (has("f64") && word % 2 == 0) text += "mov.b64 " + pair(word) + ", %d" + std::to_string(word / 2) + ";\n";
      text += "st.global.b32 [%mine+" + std::to_string(128 * (word + 32)) + "], %r" + std::to_string(word) + ";\n";
    }
    return text;
  }

  static std::string copy_to_tile() {
    return "mov.u32 %at, tile; mad.lo.u32 %at, %lane, 4, %at; mov.u32 %r1, 0; more: ld.global.b32 %r0, [%mine];\n"
           "st.shared.b32 [%at], %r0; add.u64 %mine, %mine, 128; add.u32 %at, %at, 128; add.u32 %r1, %r1, 1;\n"
           "setp.lt.u32 %p, %r1, 64; @%p bra more; sub.u64 %mine, %mine, 8192; bar.sync 0;\n";
  }

  [[nodiscard]] std::string body() const {
    if (has("movmatrix")) return load_registers() + opcode_ + " %r32, %r0;\n" + store_results(1);
    if (has("ldmatrix")) {
      const unsigned words = has("x4") ? 4 : (has("x2") ? 2 : 1);
      return copy_to_tile() + "mov.u32 %at, tile; mad.lo.u32 %at, %lane, 208, %at;\n" + opcode_ + vector(32, words) +
             ", [%at+16];\n" + store_results(words);
    }
    const std::string stride = has("b1") ? ", 256;\n" : ", 64;\n";
    if (has("wmma.store")) return load_registers() + opcode_ + " [%out], " + vector(0, registers(3)) + stride;
    if (has("wmma.load")) {
      const unsigned words = registers(has("load.a") ? 0 : (has("load.b") ? 1 : 2));
      return (has("shared") ? copy_to_tile() : "") + opcode_ + vector(32, words) +
             (has("shared") ? ", [tile]" : ", [%in]") + stride + store_results(words);
    }
    return load_registers() + opcode_ + vector(32, registers(3)) + ", " + vector(0, registers(0)) + ", " +
           vector(8, registers(1)) + ", " + vector(16, registers(2)) + (has(".sp") ? ", %r24," + selector_ : "") +
           ";\n" + store_results(registers(3));
  }

  void fill(std::uint32_t* rows, unsigned count, const Element& type, bool is_sum, unsigned kind,
            std::mt19937& random) const {
    for (unsigned index = 0; index < 32 * count; ++index) {
      if (type.exponent_bits == 0) {
        rows[index] =
            is_sum && kind % 2 == 1 ? 0x80000000 + random() % 4096 * kind * kind - 2048 * kind * kind : random();
      } else if (type.bits < 64) {
        for (unsigned bit = 0; bit < 32; bit += type.bits) rows[index] |= number(type, is_sum, kind, random) << bit;
      } else if (index / 32 % 2 == 0) {
        const std::uint64_t bits = number(type, is_sum, kind, random);
        rows[index] = static_cast<std::uint32_t>(bits);
        rows[index + 32] = bits >> 32;
      }
    }
  }

  /// The exponents of `tiny` and `huge` factors are such that their products are at the limits of the sum's type.
  [[nodiscard]] std::uint64_t number(const Element& type, bool is_sum, unsigned kind, std::mt19937& random) const {
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    const unsigned fraction_bits = type.bits - 1 - type.exponent_bits;
    const int top = (1 << type.exponent_bits) - 1;
    const int reach = ((1 << (types_[0].exponent_bits - 1)) - 1) / (is_sum ? 1 : 2);
    std::uint64_t fraction = std::uint64_t{random()} << 32;
    fraction = (fraction | random()) >> (64 - fraction_bits);
    int exponent = top / 2 + below(kind == spread ? 13 : 4) - (kind == spread ? 8 : 2);
    if (kind == any_finite) exponent = below(top);
    if (kind == tiny) exponent -= reach + below(12);
    if (kind == huge) exponent += reach - below(3);
    if (kind == few_bits) fraction &= std::uint64_t{1} << (fraction_bits - 1);
    if (kind == subnormals && (is_sum || below(2) == 0)) exponent = 0;
    if (exponent <= 0) fraction >>= below(static_cast<int>(fraction_bits));
    exponent = std::clamp(exponent, 0, top - 1);
    const bool is_rare = kind == specials && below(24) == 0;
    if (is_rare) exponent = below(3) == 0 ? 0 : top;
    if (is_rare) fraction = below(3) != 0 ? 0 : fraction | (type.bits == 8 ? (1U << fraction_bits) - 1 : 1);
    const bool is_zero = (kind == half_zeros && below(2) == 0) || (kind == mostly_zeros && below(8) != 0) ||
                         (kind == tiny && is_sum && below(2) == 0);
    const std::uint64_t sign = std::uint64_t{random() & 1} << (type.bits - 1);
    return is_zero ? sign : sign | static_cast<std::uint64_t>(exponent) << fraction_bits | fraction;
  }

  [[nodiscard]] std::uint32_t metadata(std::mt19937& random) const {
    constexpr std::uint32_t kPairs[] = {4, 14, 8, 9, 12, 13, 1, 2, 3, 6, 7, 11};
    const unsigned choices = has("tf32") ? 2 : (has("ordered") ? 6 : 12);
    std::uint32_t word = 0;
    for (unsigned bit = 0; bit < 32; bit += 4) word |= kPairs[random() % choices] << bit;
    return word;
  }

  std::string opcode_;
  std::string selector_;
  unsigned m_ = 0, n_ = 0, k_ = 0;
  std::vector<Element> types_;  // In the opcode's order: D, A, B and C for a multiply.
};

}  // namespace warpline::test
