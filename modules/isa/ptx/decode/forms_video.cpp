// The video instructions, after decode_video.cpp has taken their comparisons and selected their operands' bytes.
#include "warpline/isa/lanes/video.h"
#include "warpline/ptx/decode/semantics.h"

namespace warpline::ptx {
namespace {

using namespace lanes;

template <auto kFunction>
U32 with_options(U32 a, U32 b, U32 c, Mode mode) {
  return kFunction(a, b, c, std::bit_cast<VideoOptions>(detail_of(static_cast<U32>(mode))));
}

template <Video kOperation>
constexpr Semantics scalar = rare<with_options<scalar_video<kOperation>>>;
template <Video kOperation, unsigned kCount>
constexpr Semantics simd = rare<with_options<simd_video<kOperation, kCount>>>;

// Only vabsdiff4 is still one machine instruction.
constexpr Cost kScalar = "iiiii";
constexpr Cost kTwo = "iiiiiiii";
constexpr Cost kFour = "iiiiiiiiiiiiiiii";

constexpr Form kForms[] = {
    {"vadd.word.word.word.sat?.add|min|max?", scalar<Video::add>, kScalar},
    {"vsub.word.word.word.sat?.add|min|max?", scalar<Video::subtract>, kScalar},
    {"vabsdiff.word.word.word.sat?.add|min|max?", scalar<Video::distance>, kScalar},
    {"vmin.word.word.word.sat?.add|min|max?", scalar<Video::minimum>, kScalar},
    {"vmax.word.word.word.sat?.add|min|max?", scalar<Video::maximum>, kScalar},
    {"vshl.word.word.u32.sat?.clamp|wrap.add|min|max?", scalar<Video::shift_left>, kScalar},
    {"vshr.word.word.u32.sat?.clamp|wrap.add|min|max?", scalar<Video::shift_right>, kScalar},
    {"vset.word.word.add|min|max?", scalar<Video::compare>, kScalar},
    {"vmad.word.word.word.po?.sat?.shr7|shr15?", rare<with_options<video_multiply_add>>, "iifi"},

    {"vadd2.word.word.word.sat|add?", simd<Video::add, 2>, kTwo},
    {"vsub2.word.word.word.sat|add?", simd<Video::subtract, 2>, kTwo},
    {"vavrg2.word.word.word.sat|add?", simd<Video::average, 2>, kTwo},
    {"vabsdiff2.word.word.word.sat|add?", simd<Video::distance, 2>, kTwo},
    {"vmin2.word.word.word.sat|add?", simd<Video::minimum, 2>, kTwo},
    {"vmax2.word.word.word.sat|add?", simd<Video::maximum, 2>, kTwo},
    {"vset2.word.word.add?", simd<Video::compare, 2>, kTwo},

    {"vadd4.word.word.word.sat|add?", simd<Video::add, 4>, kFour},
    {"vsub4.word.word.word.sat|add?", simd<Video::subtract, 4>, kFour},
    {"vavrg4.word.word.word.sat|add?", simd<Video::average, 4>, kFour},
    {"vabsdiff4.word.word.word.sat|add?", fast<with_options<simd_video<Video::distance, 4>>>, "i"},
    {"vmin4.word.word.word.sat|add?", simd<Video::minimum, 4>, kFour},
    {"vmax4.word.word.word.sat|add?", simd<Video::maximum, 4>, kFour},
    {"vset4.word.word.add?", simd<Video::compare, 4>, kFour},
};

}  // namespace

std::span<const Form> video_forms() { return kForms; }

}  // namespace warpline::ptx
