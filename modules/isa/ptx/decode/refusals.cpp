#include "warpline/ptx/decode/refusals.h"

#include <fmt/core.h>

#include "warpline/ptx/decode/symbols.h"

namespace warpline::ptx {
namespace {

constexpr Refusal kRefusals[] = {
    {"tensor memory and fifth-generation tensor cores", "sm_100", "tcgen05."},
    {"cluster launch control", "sm_100", "clusterlaunchcontrol."},
    {"block-scaled and 4- and 6-bit floats", "sm_100", ".e2m1|.e2m3|.e3m2|.ue8m0|.block_scale|.kind::"},
    {"packed single-precision arithmetic", "sm_100", ".f32x2"},
    {"bulk stores", "sm_100", "st.bulk"},
    {"warp-group matrix products", "sm_90", "wgmma."},
    {"bulk and tensor copies", "sm_90", "cp.async.bulk|cp.reduce.async|tensormap|fence.proxy.async"},
    {"thread-block clusters", "sm_90",
     "barrier.cluster|::cluster|mapa.|getctarank.|st.async|red.async|%cluster|%ncluster|%is_explicit_cluster|"
     "%aggr_smem_size"},
    {"transaction barriers", "sm_90", ".try_wait|.expect_tx|.complete_tx|.mbarrier_init"},
    {"matrix stores", "sm_90", "stmatrix."},
    {"multicast memory", "sm_90", "multimem."},
    {"dependent launches", "sm_90", "griddepcontrol."},
    {"register reallocation", "sm_90", "setmaxnreg."},
    {"leader election", "sm_90", "elect."},
    {"graphs launched from the device", "sm_90", "%current_graph_exec"},
};

}  // namespace

std::span<const Refusal> refusals() { return kRefusals; }

void refuse_if_too_new(const Instruction& instruction) {
  for (const Refusal& refusal : kRefusals) {
    for (std::string_view rest = refusal.patterns; !rest.empty();) {
      const std::string_view pattern = split_off(rest, '|');
      const std::string_view text = pattern.starts_with('%') ? instruction.text : instruction.opcode;
      if (text.find(pattern) == std::string_view::npos) continue;
      throw DecodeError{fmt::format("'{}' is not supported: it uses {}, which came with {}. Build for sm_89 or older",
                                    text, refusal.feature, refusal.target)};
    }
  }
}

}  // namespace warpline::ptx
