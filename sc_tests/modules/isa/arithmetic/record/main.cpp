// Prints families.txt with the digests that this machine's GPU gives. With a second argument, also writes every
// outcome to that file.
#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <fstream>
#include <stdexcept>

#include "../family.h"

namespace warpline::test {
namespace {

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

std::vector<Outcome> launch(cudaKernel_t kernel, const std::vector<Sample>& samples) {
  std::vector<Outcome> outcomes(samples.size());
  const std::size_t sample_bytes = samples.size() * sizeof(Sample);
  const std::size_t outcome_bytes = outcomes.size() * sizeof(Outcome);
  void* in = nullptr;
  check(cudaMallocAsync(&in, sample_bytes + outcome_bytes, nullptr));
  void* out = static_cast<std::byte*>(in) + sample_bytes;
  check(cudaMemcpyAsync(in, samples.data(), sample_bytes, cudaMemcpyHostToDevice));
  std::array<void*, 2> arguments{&in, &out};
  check(cudaLaunchKernel(kernel, dim3(samples.size() / kBlockThreads), dim3(kBlockThreads), arguments.data(), 0,
                         nullptr));
  check(cudaMemcpy(outcomes.data(), out, outcome_bytes, cudaMemcpyDeviceToHost));
  check(cudaFreeAsync(in, nullptr));
  return outcomes;
}

Bits record(const Family& family, std::ostream& raw) {
  const std::string module = family.module();
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, module.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  const Bits digest = family.digest([&](const std::string& name, const Trial&, const std::vector<Sample>& samples) {
    cudaKernel_t kernel = nullptr;
    check(cudaLibraryGetKernel(&kernel, library, name.c_str()));
    std::vector<Outcome> outcomes = launch(kernel, samples);
    raw.write(reinterpret_cast<const char*>(outcomes.data()), outcomes.size() * sizeof(Outcome));
    return outcomes;
  });
  check(cudaLibraryUnload(library));
  return digest;
}

}  // namespace
}  // namespace warpline::test

int main(int argc, char** argv) try {
  using namespace warpline::test;
  if (argc < 2 || argc > 3) throw std::runtime_error("expected the arguments FAMILIES [OUTCOMES]");
  std::vector<std::string> lines = read_lines(argv[1]);
  std::ofstream raw(argc == 3 ? argv[2] : "/dev/null", std::ios::binary);
  for (const Family& family : families_in(lines)) {
    const std::string digest = fmt::format("{:016x}", record(family, raw));
    lines[family.line - 1].replace(0, digest.size(), digest);
  }
  for (const std::string& line : lines) fmt::print("{}\n", line);
} catch (const std::exception& error) {
  fmt::print(stderr, "record_arithmetic: {}\n", error.what());
  return 1;
}
