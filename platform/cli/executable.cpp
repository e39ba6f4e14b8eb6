#include "warpline/cli/executable.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <gelf.h>
#include <unistd.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace warpline::cli {
namespace {

struct Linkage {
  std::string shared_runtime;  // The soname that it needs, if any.
  bool has_device_code = false;
  bool loads_driver = false;  // As NVIDIA's static runtime does.
};

std::string_view string_at(Elf* elf, std::size_t table, std::size_t offset) {
  const char* text = elf_strptr(elf, table, offset);
  return text == nullptr ? "" : text;
}

std::string needed_runtime(Elf* elf, Elf_Data* dynamic, std::size_t strings) {
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(dynamic, i, &entry) != nullptr; ++i) {
    if (entry.d_tag != DT_NEEDED) continue;
    const std::string_view library = string_at(elf, strings, entry.d_un.d_val);
    if (library.starts_with("libcudart.so")) return std::string(library);
  }
  return "";
}

Linkage read_linkage(Elf* elf) {
  Linkage linkage;
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return linkage;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    Elf_Data* data = elf_getdata(section, nullptr);
    if (gelf_getshdr(section, &header) == nullptr || data == nullptr || data->d_buf == nullptr) continue;
    const std::string_view name = string_at(elf, names, header.sh_name);
    const std::string_view bytes(static_cast<const char*>(data->d_buf), data->d_size);
    if (header.sh_type == SHT_DYNAMIC) linkage.shared_runtime = needed_runtime(elf, data, header.sh_link);
    if (name == ".nv_fatbin") linkage.has_device_code = true;
    if (name == ".rodata") linkage.loads_driver = bytes.find("libcuda.so.1") != std::string_view::npos;
  }
  return linkage;
}

}  // namespace

void check_cuda_linkage(const std::filesystem::path& program) {
  elf_version(EV_CURRENT);
  const int file = open(program.c_str(), O_RDONLY | O_CLOEXEC);
  Elf* elf = elf_begin(file, ELF_C_READ_MMAP, nullptr);
  const Linkage linkage = read_linkage(elf);
  elf_end(elf);
  close(file);

  if (linkage.shared_runtime.empty() && linkage.has_device_code && linkage.loads_driver) {
    throw std::runtime_error(fmt::format(
        "{} has the CUDA runtime linked statically, which is nvcc's default, so Warpline cannot replace it. {}",
        program.string(), kHowToRebuild));
  }
  if (!linkage.shared_runtime.empty() && linkage.shared_runtime != kRuntimeName &&
      linkage.shared_runtime != "libcudart.so.12") {
    throw std::runtime_error(fmt::format("{} needs {}, but Warpline provides CUDA 12 and 13. {}", program.string(),
                                         linkage.shared_runtime, kHowToRebuild));
  }
}

}  // namespace warpline::cli
