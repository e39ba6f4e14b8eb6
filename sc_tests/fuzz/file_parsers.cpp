#include <elf.h>

#include <algorithm>

#include "parsers.h"
#include "warpline/config/config_file.h"
#include "warpline/config/input_file.h"
#include "warpline/cuda/cubin.h"
#include "warpline/cuda/fat_binary.h"
#include "warpline/gcn/code_object.h"
#include "warpline/gcn/gcn.h"
#include "warpline/isa/errors.h"
#include "warpline/metrics/metric_catalog.h"
#include "warpline/ptx/ptx.h"
#include "warpline/sass/recording.h"
#include "warpline/test_support/scratch_folder.h"

namespace warpline::fuzz {
namespace {

using Seeds = std::vector<std::string>;

std::string sample(const char* path) { return read_bytes(path, kMaxConfigBytes); }

std::string as_file(const std::string& name, std::string_view input) {
  static const test::ScratchFolder kFolder;
  return kFolder.write(name, std::string(input));
}

template <typename Refusal, void (*kRead)(std::string_view)>
bool accepts(std::string_view input) try {
  kRead(input);
  return true;
} catch (const Refusal&) {
  return false;
}

void decode(isa::Module& module, const std::vector<std::string>& kernels) {
  constexpr std::uint64_t kMostData = 1 << 20;
  if (module.data_bytes() > kMostData) return;
  std::vector<std::byte> data(module.data_bytes() + 1);
  module.place_data({.address = 1 << 30, .size = module.data_bytes(), .data = data.data()});
  for (const std::string& name : kernels) {
    if (const isa::Kernel* kernel = module.kernel(name)) std::ignore = kernel->listing();
  }
}

void read_ptx(std::string_view text) {
  constexpr std::string_view kEntry = ".entry ";
  std::vector<std::string> kernels;
  for (std::size_t at = 0; (at = text.find(kEntry, at)) != std::string_view::npos;) {
    at += kEntry.size();
    kernels.emplace_back(text.substr(at, text.find_first_of("( \n", at) - at));
  }
  decode(*ptx::load(text, "fuzz.ptx"), kernels);
}

void read_fat_binary(std::string_view bytes) {
  if (bytes.starts_with(ELFMAG)) {  // Few changes to a compressed image get this far.
    cuda::register_counts(std::string(bytes));
    return;
  }
  const cuda::FatBinary binary(bytes);
  std::ignore = binary.ptx(75);
  if (const auto cubin = binary.cubin(75)) cuda::register_counts(*cubin);
}

Seeds fat_binaries() {
  const std::string lz4 = sample(PROGRAMS "/lz4.fatbin");
  return {lz4, sample(PROGRAMS "/zstd.fatbin"), cuda::FatBinary(lz4).cubin(75).value()};
}

void read_code_object(std::string_view bytes) {
  const gcn::CodeObject object(bytes, "fuzz.co");
  std::vector<std::string> kernels;
  kernels.reserve(object.kernels().size());
  for (const gcn::KernelEntry& kernel : object.kernels()) kernels.push_back(kernel.metadata.name);
  decode(*gcn::load(bytes, "fuzz.co"), kernels);
}

Seeds code_objects() {
  const std::string bundle = sample(PROGRAMS "/hip_module.co");
  return {bundle.substr(bundle.find(ELFMAG))};
}

/// A list, a blank line and then its trace.
void read_traces(std::string_view text) {
  const std::size_t gap = std::min(text.find("\n\n"), text.size());
  as_file("kernel-1.traceg", text.substr(gap));
  const sass::Recording recording(as_file("kernelslist.g", text.substr(0, gap)), 1 << 30,
                                  [](isa::MatrixFormat) { return std::string(); });
  for (const auto& [name, code] : recording.kernels) decode(*sass::module_of(recording), {name});
}

Seeds traces() { return {sample(STORED "/kernelslist.g") + '\n' + sample(STORED "/kernel-1.traceg")}; }

void read_gpgpusim_config(std::string_view text) { load_config(as_file("gpgpusim.config", text)); }

void read_metrics(std::string_view text) {
  static const GpuConfig kNvidia = load_config("tiny");
  static const GpuConfig kAmd = load_config("r9nano");
  const MetricCatalog catalog(text.find("gfx") == std::string_view::npos ? kNvidia : kAmd, Mode::timed,
                              {as_file("metrics.xml", text)});
  std::ignore = catalog.user_definitions();
}

}  // namespace

std::vector<Parser> file_parsers() {
  return {
      {"ptx",
       [] {
         return Seeds{sample(STORED "/vector_add.ptx"), sample(SEEDS "/forms.ptx")};
       },
       accepts<isa::CodeError, read_ptx>},
      {"sass_trace", traces, accepts<isa::CodeError, read_traces>},
      {"gpgpusim_config", [] { return Seeds{sample(STORED "/gpgpusim.config")}; },
       accepts<ConfigError, read_gpgpusim_config>},
      {"metrics",
       [] {
         return Seeds{sample(STORED "/metrics.xml"), sample(SEEDS "/tables.xml")};
       },
       accepts<ConfigError, read_metrics>},
      {"code_object", code_objects, accepts<isa::CodeError, read_code_object>},
      {"fat_binary", fat_binaries, accepts<std::runtime_error, read_fat_binary>},
  };
}

}  // namespace warpline::fuzz
