// A dynamic-loader hook (man 7 rtld-audit) that hands each run of nvcc or the linker to warpline-rewrite before it
// starts. A wrapper on the PATH would miss the many builds that name their tools by a full path.
#define _GNU_SOURCE
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

unsigned la_version(unsigned version) { return version; }

__attribute__((constructor)) static void intercept(int count, char** words) {
  char tool[PATH_MAX] = "";
  char* rewriter = getenv("WARPLINE_REWRITER");
  if (rewriter == NULL || readlink("/proc/self/exe", tool, sizeof tool - 1) < 0) return;
  if (fnmatch("@(nvcc|?(*-)ld?(.bfd|.gold|.lld)|lld|mold)", basename(tool), FNM_EXTMATCH) != 0) return;
  const char* rewritten = getenv("WARPLINE_REWRITTEN");
  if (rewritten != NULL && strcmp(rewritten, tool) == 0) return;

  char** command = calloc(count + 3, sizeof *command);
  command[0] = rewriter;
  command[1] = tool;
  memcpy(command + 2, words, count * sizeof *words);
  execv(rewriter, command);
  free(command);
}
