// fuzzer --parser=NAME [LIBFUZZER_OPTION...] CORPUS_FOLDER or FILE...
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "parsers.h"

namespace {

warpline::fuzz::Parser chosen;

}  // namespace

// SystemC's library needs one, but libFuzzer has the main().
extern "C" [[gnu::visibility("default")]] int sc_main(int /*count*/, char** /*words*/) { return 1; }

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" void __asan_unpoison_memory_region(const volatile void* first, std::size_t bytes);
extern "C" void __real___cxa_throw(void* exception, void* type, void (*destroy)(void*));

/// Once SystemC has switched stacks, AddressSanitizer no longer cleans the frames that an exception leaves.
extern "C" void __wrap___cxa_throw(void* exception, void* type, void (*destroy)(void*)) {
  constexpr std::uintptr_t kStackEnd = std::uintptr_t{1} << 47;
  const void* frame = __builtin_frame_address(0);
  __asan_unpoison_memory_region(
      frame, std::min<std::uintptr_t>(64 << 10, kStackEnd - reinterpret_cast<std::uintptr_t>(frame)));
  __real___cxa_throw(exception, type, destroy);
}

/// With no parser, it lists them.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  const std::vector<std::string> arguments(*words + 1, *words + *count);
  for (const warpline::fuzz::Parser& parser : warpline::fuzz::all_parsers()) {
    if (arguments.empty()) std::cout << parser.name << '\n';
    if (std::ranges::count(arguments, "--parser=" + std::string(parser.name)) != 0) chosen = parser;
  }
  if (arguments.empty()) std::exit(0);
  if (chosen.name.empty()) {
    std::cerr << "--parser=NAME is missing or unknown. With no arguments, this lists the names.\n";
    std::exit(2);
  }
  const std::filesystem::path corpus = arguments.back();
  if (!is_directory(corpus)) return 0;
  int number = 0;
  for (const std::string& seed : chosen.seeds()) std::ofstream(corpus / ("seed-" + std::to_string(++number))) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen.accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
