// Part of the dynamic-loader hook: makes NVRTC give code that Warpline can run. Many programs compile for the GPU's
// own architecture and load the cubin, which holds no PTX. They get the PTX of the same compilation, which every call
// that takes a cubin takes too.
#define _GNU_SOURCE
#include <fnmatch.h>
#include <link.h>
#include <string.h>

typedef int Compile(void* program, int count, const char* const* options);
static Compile* compile_with_13;

/// NVRTC 13 knows nothing older than sm_75, and Warpline runs PTX of any architecture on any GPU.
static int compile_for_75_or_newer(void* program, int count, const char* const* options) {
  if (count <= 0 || options == NULL) return compile_with_13(program, count, options);
  const char* raised[count];
  for (int i = 0; i < count; ++i) {
    const char* too_old = "@(-arch|--gpu-architecture)?(=| )@(sm|compute)_@([3-6][0-9]|7[0-4])";
    raised[i] = options[i] != NULL && fnmatch(too_old, options[i], FNM_EXTMATCH) == 0 ? "-arch=sm_75" : options[i];
  }
  return compile_with_13(program, count, raised);
}

/// The library must have it. dlsym would not do: it takes only a library that was opened with dlopen.
static uintptr_t function_of(const struct link_map* library, const char* name) {
  const Elf64_Sym* symbol = NULL;
  const char* names = NULL;
  for (const Elf64_Dyn* entry = library->l_ld; symbol == NULL || names == NULL; ++entry) {
    if (entry->d_tag == DT_SYMTAB) symbol = (const Elf64_Sym*)entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRTAB) names = (const char*)entry->d_un.d_ptr;
  }
  while (strcmp(names + symbol->st_name, name) != 0) ++symbol;
  return library->l_addr + symbol->st_value;
}

unsigned la_objopen(struct link_map* library, Lmid_t name_space, uintptr_t* cookie) {
  (void)name_space, (void)cookie;
  return fnmatch("libnvrtc*.so*", basename(library->l_name), 0) == 0 ? LA_FLG_BINDTO : LA_FLG_BINDFROM;
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned index, uintptr_t* user, uintptr_t* owner, unsigned* flags,
                       const char* name) {
  (void)index, (void)user, (void)flags;
  struct link_map* library = (struct link_map*)*owner;
  if (strcmp(name, "nvrtcGetCUBIN") == 0) return function_of(library, "nvrtcGetPTX");
  if (strcmp(name, "nvrtcGetCUBINSize") == 0) return function_of(library, "nvrtcGetPTXSize");
  if (strcmp(name, "nvrtcCompileProgram") == 0 && strstr(basename(library->l_name), ".so.12") == NULL) {
    compile_with_13 = (Compile*)symbol->st_value;
    return (uintptr_t)compile_for_75_or_newer;
  }
  return symbol->st_value;
}
