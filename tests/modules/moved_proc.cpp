// Preloaded, this makes a process read its control groups and mounts from the folder that
// MOVED_PROC names, so that a test can describe any machine.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

FILE* open_with(const char* function, std::string path, const char* mode) {
  const char* folder = std::getenv("MOVED_PROC");
  if (folder != nullptr && (path == "/proc/self/cgroup" || path == "/proc/self/mountinfo"))
    path.replace(0, path.rfind('/'), folder);
  return reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, function))(path.c_str(), mode);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" FILE* fopen(const char* path, const char* mode) {
  return open_with("fopen", path, mode);
}

extern "C" FILE* fopen64(const char* path, const char* mode) {
  return open_with("fopen64", path, mode);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
