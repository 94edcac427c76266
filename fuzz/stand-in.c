// A small library in front of a real libLLVM, with which smoke.sh plays an instrumented build and a
// build that crashes.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <string.h>

typedef void *RunPasses(void *module, const char *passes, void *machine, void *options);

void *LLVMRunPasses(void *module, const char *passes, void *machine, void *options) {
  if (strcmp(passes, "adce") == 0)
    raise(SIGSEGV);
  return ((RunPasses *)dlsym(RTLD_NEXT, "LLVMRunPasses"))(module, passes, machine, options);
}
