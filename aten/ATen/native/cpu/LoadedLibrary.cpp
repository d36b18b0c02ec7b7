#include <ATen/native/cpu/LoadedLibrary.h>
#include <c10/trace/Recorder.h>
#include <c10/util/Exception.h>
#include <dlfcn.h>

#include <filesystem>

namespace trace = c10::impl::trace;

namespace at::native::cpu {

LoadedLibrary::LoadedLibrary(const char* name, const std::vector<std::string>& paths,
                             const std::string& advice) {
  std::string failures;
  for (const std::string& path : paths) {
    handle_ = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    path_ = path;
    if (handle_ != nullptr) break;
    failures += str("\n  ", dlerror());
  }
  TORCH_CHECK(handle_ != nullptr, advice, failures);
  if (trace::enabled(trace::Layer::Kernel))
    trace::record(trace::Entry(trace::Layer::Kernel, "load", name).add("path", path_));
}

void* LoadedLibrary::address_of(const std::string& symbol) const {
  return dlsym(handle_, symbol.c_str());
}

// dladdr gives the name by which the file was opened. If that is relative, the program may have
// changed its folder since; the loader noted the whole path at the time, and calls it $ORIGIN.
std::vector<std::string> paths_beside_core(const std::string& file_name) {
  static const char in_core = 0;
  Dl_info core{};
  if (dladdr(&in_core, &core) != 0 && core.dli_fname[0] == '/') {
    std::error_code failure;
    const std::filesystem::path file = std::filesystem::canonical(core.dli_fname, failure);
    if (!failure) return {file.parent_path() / file_name, file_name};
  }
  return {"$ORIGIN/" + file_name, file_name};
}

}  // namespace at::native::cpu
