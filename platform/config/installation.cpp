#include "warpline/config/installation.h"

#include <dlfcn.h>
#include <link.h>

namespace warpline {

std::filesystem::path installation_root() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&installation_root), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  const bool in_executable = *object->l_name == '\0';
  return std::filesystem::canonical(in_executable ? "/proc/self/exe" : object->l_name).parent_path().parent_path();
}

}  // namespace warpline
