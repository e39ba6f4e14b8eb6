#include "warpline/cli/program_cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <cstdlib>
#include <ctime>
#include <fstream>

#include "warpline/cli/console.h"
#include "warpline/cli/nvcc.h"
#include "warpline/config/input_file.h"
#include "warpline/config/vendors.h"
#include "warpline/report/text_file.h"

namespace warpline::cli {
namespace {

namespace fs = std::filesystem;
using Nanoseconds = std::int64_t;

constexpr const char* kInputsFile = "inputs";
constexpr const char* kRecipeFile = "recipe";

Nanoseconds nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

/// When the file's inode last changed, which no editor or copy can set back. 0 if it is gone.
Nanoseconds change_time(const fs::path& file) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 ? nanoseconds(status.st_ctim) : 0;
}

fs::path cache_root() {
  if (fs::path cache = variable("XDG_CACHE_HOME"); cache.is_absolute()) return cache;
  if (const fs::path home = variable("HOME"); home.is_absolute()) return home / ".cache";
  return fs::absolute("warpline-out/.cache");
}

/// The cache has a folder for each source and way of compiling it.
std::string recipe_for(const fs::path& source, const Command& compiler) {
  std::string environment;
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "HIPCC_COMPILE_FLAGS_APPEND",
                           "HIPCC_LINK_FLAGS_APPEND", "CPATH", "CPLUS_INCLUDE_PATH"}) {
    if (!variable(name).empty()) environment += fmt::format("{}={}\n", name, variable(name));
  }
  if (!environment.empty()) environment += fs::current_path();  // They may hold relative paths.
  return fmt::format("{}\n{}\n{}", source.string(), fmt::join(compiler, "\n"), environment);
}

fs::path cache_folder(const std::string& recipe) {
  return cache_root() / "warpline/programs" / fmt::format("{:016x}", std::hash<std::string>()(recipe));
}

/// Reads the make rule that the compiler writes.
std::vector<fs::path> prerequisites(const fs::path& rule_file) {
  std::ifstream rule(rule_file);
  std::vector<fs::path> files;
  bool is_past_target = false;
  for (std::string word; rule >> word;) {
    for (std::string rest; word.ends_with('\\') && rule.peek() == ' ' && rule >> rest; word += rest) word.back() = ' ';
    if (is_past_target && word != "\\") files.push_back(fs::absolute(word));
    is_past_target |= word.ends_with(':');
  }
  return files;
}

fs::path find_hipcc() {
  if (const auto on_path = find_program("hipcc")) return *on_path;
  if (fs::path in_rocm = "/opt/rocm/bin/hipcc"; exists(in_rocm)) return in_rocm;
  throw std::runtime_error("cannot find hipcc, the HIP compiler. Install Debian's, or put that of ROCm 5 on the PATH.");
}

Command compiler_for(const GpuConfig& gpu) {
  if (gpu.runs_gcn()) {  // As with nvcc, the language is C++17 and a call's status may go unread.
    return {find_hipcc(), "-O2", "-std=c++17", "-Wno-unused-result", std::string("--offload-arch=") + kGfxTarget};
  }
  Command compiler = nvcc_options(gpu);
  compiler.insert(compiler.begin(), {find_nvcc(), "-O2"});
  return compiler;
}

/// Debian's compilers do not know NO_COLOR, but use no colour on a dumb terminal.
Command honouring_no_color(Command compiler) {
  if (!variable("NO_COLOR").empty()) compiler.insert(compiler.begin(), {"env", "TERM=dumb"});
  return compiler;
}

/// Most of the benchmark suites that people try first still call it.
std::string advice_on_dropped_call(const std::string& source_text) {
  if (source_text.find("cudaThreadSynchronize") == std::string::npos) return "";
  return ". It mentions cudaThreadSynchronize, which CUDA 13 has dropped. To compile it unchanged, set "
         "NVCC_APPEND_FLAGS=-DcudaThreadSynchronize=cudaDeviceSynchronize";
}

/// A cached program, locked against other runs for as long as this exists.
class CacheEntry {
 public:
  CacheEntry(const fs::path& source, const fs::path& folder)
      : program(folder / "bin" / source.stem()), source_(source), folder_(folder), inputs_(folder / kInputsFile) {
    create_directories(program.parent_path());
    lock_ = open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock_ < 0) throw file_error("write in", folder);
    flock(lock_, LOCK_EX);
  }
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;
  ~CacheEntry() { close(lock_); }

  [[nodiscard]] bool is_current() const {
    std::ifstream inputs(inputs_);
    Nanoseconds recorded = 0;
    for (fs::path file; inputs >> recorded >> file;) {
      if (change_time(file) != recorded) return false;
    }
    return inputs.eof() && recorded != 0 && exists(program);
  }

  void compile(Command compiler) const {
    // Both compilers hand file names to a shell, so they see only ours.
    const fs::path wrapper = folder_ / ("main" + boost::to_lower_copy(source_.extension().string()));
    const fs::path rule = folder_ / "main.d";
    const fs::path draft = folder_ / "main";
    write_file(wrapper, [this](std::ostream& out) { out << "#include \"" << source_.string() << "\"\n"; });
    remove(inputs_);

    timespec start{};
    clock_gettime(CLOCK_REALTIME, &start);
    compiler.insert(compiler.end(), {"-MD", "-MF", rule, wrapper, "-o", draft});
    const Ending ending = Supervisor().run(honouring_no_color(compiler), Supervisor::Streams::stderr_only);
    if (ending.interrupt != 0) end_as({.signal = ending.interrupt});
    if (!ending.succeeded()) {
      // Reading it also names UTF-16 as the cause, which the compilers do not.
      const std::string advice = advice_on_dropped_call(read_plain_text(source_, UINT64_MAX));
      throw std::runtime_error(fs::path(compiler.front()).filename().string() + " could not compile " +
                               source_.string() + advice);
    }
    rename(draft, program);

    std::vector<fs::path> files = prerequisites(rule);
    files.insert(files.end(), {source_, compiler.front()});
    record_inputs(files, nanoseconds(start));
  }

  const fs::path program;

 private:
  void record_inputs(const std::vector<fs::path>& files, Nanoseconds compiled_at) const {
    write_file(inputs_, [&](std::ostream& out) {
      for (const fs::path& file : files) {
        const Nanoseconds changed = change_time(file);
        const bool compiled_as_it_is = changed != 0 && changed < compiled_at;
        out << (compiled_as_it_is ? changed : -1) << ' ' << file << '\n';
      }
    });
  }

  const fs::path source_;
  const fs::path folder_;
  const fs::path inputs_;  // The change time and path of each file that went into the program.
  int lock_ = -1;
};

}  // namespace

fs::path compiled_program(const fs::path& source, const GpuConfig& gpu) {
  const fs::path full_path = fs::canonical(fs::absolute(source).parent_path()) / source.filename();
  if (full_path.string().find_first_of("\"\n") != std::string::npos) {
    throw std::runtime_error("cannot compile a file with a quote or line end in its path: " + full_path.string());
  }
  const Command compiler = compiler_for(gpu);
  const std::string recipe = recipe_for(full_path, compiler);
  const fs::path folder = cache_folder(recipe);
  const CacheEntry entry(full_path, folder);
  if (!exists(folder / kRecipeFile)) write_file(folder / kRecipeFile, [&](std::ostream& out) { out << recipe; });
  if (!entry.is_current()) {
    say("compiling " + source.string());
    entry.compile(compiler);
  }
  return entry.program;
}

std::vector<fs::path> sources_of(const fs::path& compiled) {
  const fs::path folder = compiled.parent_path().parent_path();
  std::vector<fs::path> files{folder / kRecipeFile};
  std::ifstream inputs(folder / kInputsFile);
  Nanoseconds changed = 0;
  for (fs::path file; inputs >> changed >> file;) files.push_back(file);
  return files;
}

}  // namespace warpline::cli
