// Loads each plugin that it is given, and calls all that it has so far. It links no TensorGlass.
#include <dlfcn.h>

#include <cstdio>
#include <vector>

int main(int count, char** paths) {
  using Slope = float (*)(float, const char*);
  std::vector<Slope> slopes;
  for (int i = 1; i < count; ++i) {
    void* plugin = dlopen(paths[i], RTLD_NOW | RTLD_LOCAL);
    if (plugin == nullptr) return std::puts(dlerror()), 1;
    slopes.push_back(reinterpret_cast<Slope>(dlsym(plugin, "slope_at")));
    for (const Slope slope : slopes) std::printf("%g %g ", slope(3, "cpu"), slope(4, "sim"));
  }
  return 0;
}
