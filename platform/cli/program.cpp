#include "warpline/cli/program.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cstdlib>

#include "warpline/cli/executable.h"
#include "warpline/cli/program_cache.h"
#include "warpline/config/installation.h"
#include "warpline/config/vendors.h"
#include "warpline/report/text_file.h"
#include "warpline/sass/kernel_list.h"
#include "warpline/trace/trace_choice.h"
#include "warpline/workload/workload.h"

namespace warpline::cli {
namespace {

// A workload that is too large for one GPU of a sweep may fit another, so it is read as if for one at least this large.
constexpr std::uint64_t kLargeGpuMib = 16384;

void require_runtime(const GpuConfig& gpu) {
  const std::filesystem::path library = private_libraries_folder() / (gpu.runs_gcn() ? kHipRuntimeName : kRuntimeName);
  if (exists(library)) return;
  throw std::runtime_error(
      library.string() + " is missing, so " +
      (gpu.runs_gcn() ? "no HIP program can run. `scripts/quickstart --hip` installs hipcc and builds it."
                      : "only workload files can run. scripts/quickstart installs a CUDA toolkit and builds it."));
}

void redirect_runtimes() {
  const std::filesystem::path libraries = private_libraries_folder();
  setenv("WARPLINE_LIBRARIES", libraries.c_str(), 1);
  setenv("NVTX_INJECTION64_PATH", (libraries / "libwarpline-cuda.so").c_str(), /*replace=*/0);
  add_loader_hook(libraries / "libwarpline-redirect.so");
#ifdef WARPLINE_SANITIZER_LIBRARY
  append_to_variable("LD_PRELOAD", ':', WARPLINE_SANITIZER_LIBRARY);  // It must come before the C library.
#endif
}

}  // namespace

std::filesystem::path workload_runner() { return installation_root() / "libexec/warpline-workload"; }

Program::Program(const Command& words) : file_(words.front()), arguments_(words.begin() + 1, words.end()) {
  const std::string extension = boost::to_lower_copy(file_.extension().string());
  is_hip_source_ = extension == ".hip";
  if (extension == ".cu" || is_hip_source_) kind_ = Kind::source;
  if (extension == ".yaml" || extension == ".yml") kind_ = Kind::workload;
  if (sass::is_kernel_list(file_)) kind_ = Kind::sass_traces;
  if (kind_ == Kind::executable) file_ = find_program(file_).value_or(file_);

  if (access(file_.c_str(), F_OK) != 0) throw file_error("run", file_);
  if (!is_regular_file(file_) || access(file_.c_str(), kind_ == Kind::executable ? X_OK : R_OK) != 0) {
    throw std::runtime_error(
        fmt::format("cannot run {}: it must be an executable, or a readable .cu, .hip or .yaml file or kernelslist.g",
                    file_.string()));
  }
  if ((kind_ == Kind::workload || kind_ == Kind::sass_traces) && !arguments_.empty()) {
    throw std::runtime_error(fmt::format("{} takes no arguments, but got '{}'. Options go before it.",
                                         kind_ == Kind::workload ? "a workload file" : "a list of traces",
                                         fmt::join(arguments_, " ")));
  }
}

void Program::check_vendor(const GpuConfig& gpu) const {
  if (kind_ != Kind::executable && is_hip_source_ != gpu.runs_gcn()) {
    throw std::runtime_error(wrong_vendor(file_, gpu.name, gpu.runs_gcn()));
  }
}

void Program::check_options(const RunSettings& settings) const {
  check_vendor(settings.gpu);
  if (kind_ != Kind::sass_traces && !settings.gpu.runs_gcn()) return;
  const bool is_trace = kind_ == Kind::sass_traces;
  if (!settings.captures.empty()) {
    throw std::runtime_error(is_trace ? "--capture needs PTX and data, which SASS traces lack"
                                      : "--capture needs PTX, which HIP programs lack");
  }
  const std::vector<TraceChoice> choices = parse_traces(settings.traces, settings.gpu, settings.mode);
  if (const auto warps = std::ranges::find(choices, TraceChoice::Kind::warps, &TraceChoice::kind);
      warps != choices.end()) {
    throw std::runtime_error(
        fmt::format("--trace {} follows the values of a warp, which {}. Links and vcd can be traced.", warps->text,
                    is_trace ? "SASS traces lack" : "needs PTX"));
  }
}

std::vector<std::filesystem::path> Program::files(const GpuConfig& gpu) const {
  check_vendor(gpu);
  if (kind_ == Kind::sass_traces) {
    std::vector<std::filesystem::path> files{file_};
    for (const sass::ListEntry& entry : sass::read_kernel_list(file_)) {
      if (!entry.trace.empty()) files.push_back(entry.trace);
    }
    return files;
  }
  if (kind_ == Kind::workload) {
    return workload::read_workload(file_, std::max<std::uint64_t>(gpu.memory.size_mib, kLargeGpuMib) << 20).files;
  }
  if (kind_ == Kind::source) return sources_of(compiled_program(file_, gpu));
  check_linkage(file_, gpu);
  return {file_};
}

Command Program::prepare(const GpuConfig& gpu) const {
  if (kind_ == Kind::workload || kind_ == Kind::sass_traces) return {workload_runner(), file_};
  if (kind_ == Kind::executable) check_linkage(file_, gpu);
  require_runtime(gpu);
  Command command{kind_ == Kind::source ? compiled_program(file_, gpu) : file_};
  command.insert(command.end(), arguments_.begin(), arguments_.end());
  redirect_runtimes();
  return command;
}

}  // namespace warpline::cli
