// A dynamic-loader hook (man 7 rtld-audit) that gives Warpline's CUDA runtime to whoever asks for NVIDIA's.
// LD_LIBRARY_PATH would lose to a program's RPATH or to a wrapper script, and LD_PRELOAD would load the whole simulator
// into every shell and tool that the program starts.
#define _GNU_SOURCE
#include <link.h>
#include <stdlib.h>
#include <string.h>

unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned stage) {
  (void)cookie;
  char* runtime = getenv("WARPLINE_CUDART");
  const char* file = basename(name);
  const int wanted = strcmp(file, "libcudart.so.13") == 0 || strcmp(file, "libcudart.so") == 0;
  return stage == LA_SER_ORIG && wanted && runtime != NULL ? runtime : (char*)name;
}
