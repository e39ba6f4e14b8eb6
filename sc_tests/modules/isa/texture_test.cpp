// Textures from descriptors written by hand. sc_tests/programs compares the results with a real GPU's.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <set>

#include "ptx_bench.h"
#include "warpline/isa/texture_descriptor.h"

namespace warpline::test {
namespace {

using testing::AllOf, testing::Each, testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;

using Random = std::independent_bits_engine<std::mt19937, 32, std::uint32_t>;
using Size = std::array<std::uint32_t, 3>;
using Quad = std::array<std::uint32_t, 4>;

std::uint32_t word_of(double value) { return std::bit_cast<std::uint32_t>(static_cast<float>(value)); }
double real_of(std::uint32_t word) { return std::bit_cast<float>(word); }

/// One channel of floats in packed rows. Addresses count from the start of the texels.
wl_texture image(wl_texture_shape shape, Size size, unsigned flags = 0) {
  wl_texture texture{};
  texture.magic = WL_TEXTURE_MAGIC;
  texture.shape = shape;
  texture.encoding = WL_ENCODING_FLOAT;
  texture.channels = texture.max_anisotropy = texture.level_count = 1;
  texture.channel_bits = 32;
  texture.flags = flags;
  std::ranges::copy(size, texture.size);
  texture.levels[0] = {0, size[0], size[1]};
  return texture;
}

/// Each thread runs `body` with an object in %rd1 and its inputs in %r0 to %r3, and leaves results in %r4 to %r7.
class TextureBench {
 public:
  explicit TextureBench(const std::string& body, const ptx::Options& options = {}, const std::string& prefix = "")
      : gpu(kernel_around("mad.wide.u32 %rd0, %t, 32, %base; ld.global.u64 %rd1, [%rd0+16];"
                          "ld.global.v4.b32 {%r0, %r1, %r2, %r3}, [%rd0];" +
                              body + "st.global.v4.b32 [%rd0], {%r4, %r5, %r6, %r7};",
                          prefix),
            options) {}

  std::uint64_t add(wl_texture texture, const Words& words) {
    texels = gpu.allocate(words);
    for (wl_texture_level& level : texture.levels) level.address += texels.address;
    Words descriptor(sizeof texture / 4);
    std::memcpy(descriptor.data(), &texture, sizeof texture);
    return gpu.allocate(descriptor).address;
  }

  /// Threads take the objects in turn.
  std::vector<Quad> run(const std::vector<std::uint64_t>& objects, std::vector<Quad> inputs) {
    Words words(8 * inputs.size());
    for (std::size_t thread = 0; thread < inputs.size(); ++thread) {
      std::ranges::copy(inputs[thread], &words[8 * thread]);
      std::memcpy(&words[8 * thread + 4], &objects[thread % objects.size()], 8);
    }
    words = gpu.run(inputs.size(), words);
    for (std::size_t thread = 0; thread < inputs.size(); ++thread)
      std::copy_n(&words[8 * thread], 4, &inputs[thread][0]);
    return inputs;
  }

  /// The message of the fault that a run ends in.
  std::string fault(std::uint64_t object, Quad input, isa::FaultKind kind = isa::FaultKind::illegal_address) {
    try {
      run({object}, {input});
    } catch (const isa::Fault& fault) {
      EXPECT_EQ(fault.kind(), kind);
      return fault.what();
    }
    return "no fault";
  }

  PtxBench gpu;
  isa::Region texels;
};

constexpr char kFetch1d[] = "tex.1d.v4.u32.s32 {%r4, %r5, %r6, %r7}, [%rd1, {%r0}];";
constexpr char kFetch2d[] = "tex.2d.v4.f32.f32 {%r4, %r5, %r6, %r7}, [%rd1, {%r0, %r1}];";
constexpr char kFetch3d[] = "tex.3d.v4.f32.f32 {%r4, %r5, %r6, %r7}, [%rd1, {%r0, %r1, %r2, %r2}];";

/// The CUDA programming guide's formula, with exact weights.
double textbook_filter(const wl_texture& texture, const Words& texels, Quad coordinates) {
  double sum = 0;
  for (unsigned corner = 0; corner < 8; ++corner) {
    double weight = 1;
    int position = 0;
    bool in_border = false;
    for (int axis = 2; axis >= 0; --axis) {
      const int size = static_cast<int>(texture.size[axis]);
      const double place = real_of(coordinates[axis]) * size - 0.5;
      int index = static_cast<int>(std::floor(place)) + static_cast<int>(corner >> axis & 1);
      weight *= 1 - std::fabs(place - index);
      in_border |= texture.address_mode[axis] == WL_ADDRESS_BORDER && (index < 0 || index >= size);
      if (texture.address_mode[axis] == WL_ADDRESS_WRAP) index = (index + 8 * size) % size;
      while (texture.address_mode[axis] == WL_ADDRESS_MIRROR && (index < 0 || index >= size)) {
        index = index < 0 ? -1 - index : 2 * size - 1 - index;
      }
      position = position * size + std::clamp(index, 0, size - 1);
    }
    sum += weight * real_of(in_border ? texture.border[0] : texels[position]);
  }
  return sum;
}

TEST(Textures, FilterByTheTextbookFormulaInEveryAddressMode) {
  Random random(1);
  const auto between = [&](double low, double high) {
    return word_of(std::uniform_real_distribution(low, high)(random));
  };
  const Words texels = tabulate(7 * 5 * 3, [&](unsigned) { return between(0, 1); });
  std::vector<Quad> inputs(77);
  for (const ptx::Options& options : all_options()) {
    TextureBench bench(kFetch3d, options);
    for (unsigned modes = 0; modes < 64; ++modes) {
      wl_texture texture = image(WL_SHAPE_3D, {7, 5, 3}, WL_TEXTURE_LINEAR | WL_TEXTURE_NORMALISED);
      texture.border[0] = word_of(0.25);
      for (unsigned axis = 0; axis < 3; ++axis) texture.address_mode[axis] = modes >> 2 * axis & 3;
      for (Quad& input : inputs) input = {between(-1.5, 2.5), between(-1.5, 2.5), between(-1.5, 2.5)};
      const std::vector<Quad> results = bench.run({bench.add(texture, texels)}, inputs);
      for (std::size_t thread = 0; thread < inputs.size(); ++thread) {
        ASSERT_NEAR(real_of(results[thread][0]), textbook_filter(texture, texels, inputs[thread]), 3.0 / 256) << modes;
      }
    }
  }
}

/// Every field may be anything that its type allows, though most are near what is valid.
wl_texture random_descriptor(Random& random) {
  const auto below = [&](std::uint32_t limit) { return random() % 256 == 0 ? random() : random() % limit; };
  const auto shape = static_cast<wl_texture_shape>(random() % 8);
  const std::uint32_t side = 1 + below(8);
  wl_texture texture = image(shape, {side, shape >= WL_SHAPE_CUBE ? side : 1 + below(8), 6}, below(32));
  if (shape >= WL_SHAPE_CUBE) texture.flags |= WL_TEXTURE_NORMALISED;
  texture.packing = random() % 4 != 0 ? 0 : below(9);
  texture.encoding = below(6);
  texture.channels = 1 << random() % 3;
  texture.channel_bits = 8 << random() % 3;
  texture.max_anisotropy = 1 + below(3);
  texture.level_count = 1 + below(4);
  texture.max_level = 3;
  for (std::uint8_t& mode : texture.address_mode) mode = below(4);
  for (std::uint32_t& channel : texture.border) channel = random();
  for (wl_texture_level& level : texture.levels) level = {16 * below(64), 8 * (1 + below(2)), 8 * (1 + below(2))};
  return texture;
}

TEST(Textures, GiveTheSameBitsOrFaultOnEveryPathWhateverTheDescriptor) {
  constexpr std::array kInstructions{
      "tex.1d.v4.u32.s32 {0}, [%rd1, {{%r3}}];",
      "tex.level.a2d.v4.u32.s32 {0}, [%rd1, {{%r3, %r3, %r3, %r3}}], %r3, {{1, -1}};",
      "tex.a1d.v4.f32.f32 {0}, [%rd1, {{%r3, %r0}}], {{%r3}};",
      "tex.level.3d.v4.f32.f32 {0}, [%rd1, {{%r0, %r1, %r2, %r2}}], %r1;",
      "tex.grad.a2d.v4.f32.f32 {0}, [%rd1, {{%r3, %r0, %r1, %r1}}], {{%r2, %r0}}, {{%r1, %r2}};",
      "tex.grad.acube.v4.f32.f32 {0}, [%rd1, {{%r3, %r0, %r1, %r2}}], {{%r2, %r0, %r1, %r1}}, {{%r1, %r2, %r0, %r0}};",
      "tld4.g.cube.v4.f32.f32 {0}, [%rd1, {{%r0, %r1, %r2, %r2}}];",
      "sust.p.2d.v4.b32.clamp [%rd1, {{%r3, %r3}}], {{%r0, %r1, %r2, %r3}};"
      "shl.b32 %r8, %r3, 4; suld.b.a2d.v4.b32.clamp {0}, [%rd1, {{%r3, %r8, %r3, %r3}}];"};
  for (const std::string_view instruction : kInstructions) {
    std::set<std::vector<std::vector<Quad>>> outcomes;
    for (const ptx::Options& options : all_options()) {
      Random random(2);
      const auto coordinate = [&] { return random() % 16 == 0 ? random() : word_of(random() % 4096 / 1024.0 - 1.5); };
      const Words texels = tabulate(1 << 12, [&](unsigned) { return random(); });
      std::vector<std::vector<Quad>> outcome(200);
      TextureBench bench(fmt::format(fmt::runtime(instruction), "{%r4, %r5, %r6, %r7}"), options);
      for (std::vector<Quad>& results : outcome) {
        std::vector<Quad> inputs(40);
        for (Quad& input : inputs) input = {coordinate(), coordinate(), coordinate(), random() % 5};
        try {
          results = bench.run({bench.add(random_descriptor(random), texels)}, inputs);
        } catch (const isa::Fault& fault) {
          EXPECT_EQ(fault.kind(), isa::FaultKind::illegal_address);
        }
      }
      const auto has_colour = [](const std::vector<Quad>& results) {
        return results != std::vector<Quad>(results.size());
      };
      EXPECT_GT(std::ranges::count_if(outcome, has_colour), 3) << instruction;
      outcomes.insert(outcome);
    }
    EXPECT_EQ(outcomes.size(), 1U) << instruction;
  }
}

TEST(Textures, ServeEachLaneFromItsOwnObjectAndLeaveIdleLanesAlone) {
  for (const ptx::Options& options : all_options()) {
    TextureBench bench(
        "mov.b32 %r4, %r0; setp.ne.u32 %p0, %t, 4;"
        "@%p0 tex.1d.v4.u32.s32 {%r4, %r5, %r6, %r7}|%p1, [%rd1, {%r4}]; selp.b32 %r7, 1, 0, %p1;",
        options);
    const wl_texture buffer = image(WL_SHAPE_BUFFER, {2, 1, 1});
    const std::uint64_t first = bench.add(buffer, {10, 11});
    EXPECT_THAT(bench.run({first, bench.add(buffer, {20, 21}), first, first, 0}, {{1}, {1}, {0}, {2}, {7}}),
                ElementsAre(Quad{11, 0, 0, 1}, Quad{21, 0, 0, 1}, Quad{10, 0, 0, 1}, Quad{0, 0, 0, 1}, Quad{7}));
  }
}

/// The sectors, counted from the first of the texels, that the SM is given for one warp's fetch.
std::multiset<std::uint64_t> sectors_of(const wl_texture& texture, const std::vector<Quad>& inputs) {
  TextureBench bench(kFetch2d);
  const std::uint64_t object = bench.add(texture, Words(32 * 16));
  std::multiset<std::uint64_t> sectors;
  bench.gpu.on_step = [&](const isa::Step& step) {
    if (step.begin->action != isa::Action::texture) return;
    for (unsigned entry = 0; entry < isa::kMaxLanes; ++entry) {
      if ((step.access.lanes_in(isa::Space::global) >> entry & 1) == 0) continue;
      sectors.insert((step.access.address_of(entry) - bench.texels.physical) / step.access.bytes);
    }
  };
  bench.run({object}, inputs);
  return sectors;
}

TEST(Textures, AreTimedByTheSectorsOfTheTexelsThatCount) {
  const wl_texture rows = image(WL_SHAPE_2D, {32, 16, 1}, WL_TEXTURE_LINEAR);
  const auto at = [](double x, double y) { return Quad{word_of(x), word_of(y)}; };
  EXPECT_THAT(sectors_of(rows, {at(8, 1), at(8, 1)}), ElementsAre(0, 1, 4, 5));
  EXPECT_THAT(sectors_of(rows, {at(7.5, 1.5)}), ElementsAre(4));

  wl_texture tiles = rows;
  tiles.flags |= WL_TEXTURE_TILED;
  EXPECT_THAT(sectors_of(tiles, {at(1, 1), at(3, 1)}), ElementsAre(0));
  EXPECT_THAT(sectors_of(tiles, {at(4, 2)}), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(sectors_of(tiles, {at(16.5, 0.5), at(0.5, 8.5), at(31.5, 15.5)}), ElementsAre(16, 32, 63));

  tiles.address_mode[0] = WL_ADDRESS_BORDER;
  EXPECT_THAT(sectors_of(tiles, {at(-3, 1)}), IsEmpty());
}

TEST(Textures, AnswerQueries) {
  wl_texture texture = image(WL_SHAPE_2D_LAYERS, {37, 11, 5}, WL_TEXTURE_NORMALISED);
  texture.level_count = 3;
  texture.address_mode[1] = WL_ADDRESS_MIRROR;
  texture.address_mode[2] = WL_ADDRESS_BORDER;
  const std::pair<const char*, std::uint32_t> kAnswers[] = {
      {"txq.width", 37},      {"txq.height", 11},           {"suq.depth", 5},       {"txq.array_size", 5},
      {"txq.filter_mode", 0}, {"txq.num_mipmap_levels", 3}, {"txq.addr_mode_0", 0}, {"txq.normalized_coords", 1},
      {"txq.addr_mode_1", 1}, {"suq.memory_layout", 1},     {"txq.addr_mode_2", 4}, {"txq.num_samples", 0}};
  for (const auto& [query, answer] : kAnswers) {
    TextureBench bench(fmt::format("{}.b32 %r4, [%rd1];", query));
    EXPECT_THAT(bench.run({bench.add(texture, {0})}, {{}}), ElementsAre(Quad{answer})) << query;
  }
  TextureBench bench("txq.level.width.b32 %r4, [%rd1], %r0; istypep.texref %p0, %rd1; selp.b32 %r5, 1, 0, %p0;");
  EXPECT_THAT(bench.run({bench.add(texture, {0})}, {{0}, {2}, {3}}), ElementsAre(Quad{37}, Quad{9}, Quad{0}));
}

TEST(Textures, GiveZerosAndOneWarningForTheWrongGeometry) {
  TextureBench bench(kFetch3d);
  const std::uint64_t object = bench.add(image(WL_SHAPE_2D, {1, 1, 1}), {7});
  EXPECT_THAT(bench.run({object}, std::vector<Quad>(64)), Each(Quad{}));
  EXPECT_THAT(bench.gpu.warnings, ElementsAre(AllOf(HasSubstr("'tex.3d"), HasSubstr("a 2-D image"))));
}

TEST(Textures, NameWhatIsWrongWithAnObject) {
  TextureBench bench(kFetch1d);
  const wl_texture buffer = image(WL_SHAPE_BUFFER, {8, 1, 1});
  EXPECT_THAT(bench.fault(0, {}), AllOf(HasSubstr("'tex.1d"), HasSubstr("0x0, which is not a texture")));
  EXPECT_THAT(bench.fault(bench.gpu.allocate(Words(256)).address, {}), HasSubstr("not a texture"));
  EXPECT_THAT(bench.fault(bench.add(buffer, Words(4)), {4}), HasSubstr("0 bytes past the end of the 16-byte"));

  const auto fault_with = [&](auto change) {
    wl_texture texture = buffer;
    change(texture);
    return bench.fault(bench.add(texture, Words(8)), {});
  };
  EXPECT_THAT(fault_with([](wl_texture& texture) { texture.levels[0].address = 1 << 30; }),
              HasSubstr("freed or never"));
  EXPECT_THAT(fault_with([](wl_texture& texture) { texture.levels[0].address = 2; }), HasSubstr("whose alignment"));
  EXPECT_THAT(fault_with([](wl_texture& texture) { texture.level_count = 17; }), HasSubstr("whose level count"));
  EXPECT_THAT(fault_with([](wl_texture& texture) { texture.channel_bits = 8; }), HasSubstr("whose format"));
  EXPECT_THAT(fault_with([](wl_texture& texture) { texture.flags = WL_TEXTURE_TILED; }), HasSubstr("whose tiling"));
}

TEST(Surfaces, FaultOutsideTheirBoundsAndWhenMisaligned) {
  const wl_texture surface = image(WL_SHAPE_2D, {3, 2, 1});
  TextureBench trapping("sust.b.2d.b32.trap [%rd1, {%r0, %r1}], {%r2};");
  const std::uint64_t object = trapping.add(surface, Words(6));
  EXPECT_THAT(trapping.fault(object, {12, 0}), HasSubstr("4 bytes at (12,0,0) of a surface of 12 bytes by 2 by 1"));
  EXPECT_THAT(trapping.fault(object, {0, ~0U}), HasSubstr("(0,-1,0)"));
  trapping.run({object}, {{8, 1, 9}, {8, 1, 5}});
  EXPECT_THAT(PtxBench::words_in(trapping.texels), ElementsAre(0, 0, 0, 0, 0, 9));

  TextureBench lenient("suld.b.2d.b32.zero {%r4}, [%rd1, {%r0, %r1}];");
  EXPECT_THAT(lenient.fault(lenient.add(surface, Words(6)), {402, 0}, isa::FaultKind::misaligned_address),
              HasSubstr("4 bytes at byte 402"));
}

TEST(Textures, RefuseByNameWhatCudaCannotProvide) {
  const std::pair<const char*, const char*> kRefusals[] = {
      {"tex.1d.v4.u32.s32 {%r4, %r5, %r6, %r7}, [old, {%r0}];", "'old' is a texture or surface reference"},
      {"tex.1d.v4.u32.s32 {%r4, %r5, %r6, %r7}, [%rd1, %rd2, {%r0}];", "separate samplers"},
      {"tex.2dms.v4.u32.s32 {%r4, %r5, %r6, %r7}, [%rd1, {%r0, %r1, %r2, %r3}];", "'tex.2dms.v4.u32.s32'"},
      {"txq.channel_order.b32 %r4, [%rd1];", "'txq.channel_order.b32'"},
      {"tex.2d.v4.u32.s32 {%r4, %r5, %r6, %r7}, [%rd1, {%r0}];", "expected 2 coordinates"},
      {"tex.1d.v4.u32.s32 {%r4, %r5}, [%rd1, {%r0}];", "expected 4 results"}};
  for (const auto& refusal : kRefusals) {
    EXPECT_THAT([&] { TextureBench(refusal.first, {}, ".global .texref old;").run({0}, {{}}); },
                testing::ThrowsMessage<isa::CodeError>(HasSubstr(refusal.second)));
  }
}

}  // namespace
}  // namespace warpline::test
