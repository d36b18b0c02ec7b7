#include <c10/util/Demangle.h>
#include <dlfcn.h>
#include <glass/impl/Places.h>
#include <pthread.h>

#include <mutex>

#ifdef TENSORGLASS_HAS_BACKTRACE
#include <backtrace.h>
#endif

namespace glass::impl {
namespace {

// The functions at an address, innermost first: several if some were inlined. Names are mangled.
using Frames = std::vector<Place>;

#ifdef TENSORGLASS_HAS_BACKTRACE
// Threads take turns, or each would read and keep its own copy of the tables.
constinit std::mutex reader_mutex;
constinit backtrace_state* state = nullptr;

// Reading can take seconds and is done under other locks, so `fork` does not wait for it. A child
// that finds another thread was in the middle gives up the half-made tables, and starts again.
void recover_from_fork() {
  if (reader_mutex.try_lock()) return reader_mutex.unlock();
  std::construct_at(&reader_mutex);
  state = nullptr;
}

Frames read_debug_information(uintptr_t address) {
  // Unlike a static's guard, this cannot be left locked by a fork.
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { pthread_atfork(nullptr, nullptr, recover_from_fork); });
  const std::lock_guard lock(reader_mutex);
  // A file with no debug information counts as an error, and is quite usual.
  const auto ignore_error = [](void*, const char*, int) {};
  if (state == nullptr)
    state = backtrace_create_state(nullptr, /*threaded=*/0, ignore_error, nullptr);
  Frames frames;
  if (state == nullptr) return frames;
  const auto add_line = [](void* found, uintptr_t, const char* file, int line, const char* name) {
    if (file != nullptr) static_cast<Frames*>(found)->push_back({file, line, name ? name : ""});
    return 0;
  };
  backtrace_pcinfo(state, address, add_line, ignore_error, &frames);

  // The symbol table has the full name of the outermost, even where that has internal linkage.
  const auto add_symbol = [](void* found, uintptr_t, const char* name, uintptr_t, uintptr_t) {
    if (name == nullptr) return;
    Frames& all = *static_cast<Frames*>(found);
    (all.empty() ? all.emplace_back() : all.back()).function = name;
  };
  backtrace_syminfo(state, address, add_symbol, ignore_error, &frames);
  return frames;
}
#else
Frames read_debug_information(uintptr_t /*address*/) { return {}; }
#endif

// Whether a frame is in TensorGlass or in the standard library, though the user's compiler made it.
bool is_library_code(const Place& frame) {
  for (const char* folder : {"/include/tensorglass/", "/include/c++/"}) {
    if (frame.file.find(folder) != std::string::npos) return true;
  }
  std::string_view name = frame.function;
  if (!name.starts_with("_Z")) return false;
  name.remove_prefix(std::min(name.find_first_not_of("_ZNKRO"), name.size()));
  return std::ranges::any_of(std::array{"2at", "3c10", "5torch", "5glass", "St"},
                             [&](const char* scope) { return name.starts_with(scope); });
}

Frames users_code_at(uintptr_t address) {
  Dl_info loaded{};
  dladdr(reinterpret_cast<void*>(address), &loaded);  // NOLINT(performance-no-int-to-ptr)
  const std::string_view binary = loaded.dli_fname != nullptr ? loaded.dli_fname : "";
  const std::string_view binary_name = binary.substr(binary.rfind('/') + 1);
  if (binary_name.starts_with("libtensorglass.") ||
      binary_name.starts_with("libtensorglass_compiler."))
    return {};

  Frames frames = read_debug_information(address);
  if (frames.empty()) {
    const uintptr_t offset = address - reinterpret_cast<uintptr_t>(loaded.dli_fbase);
    const std::string name =
        loaded.dli_sname != nullptr ? loaded.dli_sname : c10::str(binary_name, "+", offset);
    frames.push_back({"", 0, name});
  }
  std::erase_if(frames, is_library_code);
  for (Place& frame : frames) {
    if (frame.function.starts_with("_Z")) frame.function = c10::demangle(frame.function.c_str());
  }
  return frames;
}

// The compiler may have been given the path from a build folder, such as "../../c10/core/x.cpp".
std::string_view from_root(std::string_view file) {
  if (const size_t generated = file.find("generated/"); generated != std::string_view::npos)
    return file.substr(generated);
  while (file.starts_with("../") || file.starts_with("./")) file.remove_prefix(file.find('/') + 1);
  return file;
}

}  // namespace

const std::vector<Place>& PlaceFinder::users_code(uintptr_t address) {
  const auto [known, is_new] = users_code_.try_emplace(address);
  // A return address is that of the instruction after the call, which may be on the next line.
  if (is_new) known->second = users_code_at(address - 1);
  return known->second;
}

Place PlaceFinder::find_site(const std::vector<uintptr_t>& addresses) {
  for (const uintptr_t address : addresses) {
    if (const Frames& frames = users_code(address); !frames.empty()) return frames.front();
  }
  return {};
}

std::vector<Caller> PlaceFinder::find_callers(const std::vector<uintptr_t>& addresses) {
  std::vector<Caller> callers;
  for (const uintptr_t address : addresses) {
    for (const Place& frame : users_code(address)) {
      callers.push_back({&frame.function, address});
      if (frame.function == "main") return callers;  // The C library's tables are slow to read.
    }
  }
  return callers;
}

Place PlaceFinder::find_source(c10::impl::trace::Source source) {
  const auto [known, is_new] = sources_.try_emplace({source.file, source.line});
  Place& place = known->second;
  if (!is_new) return place;
  place = {std::string(from_root(source.file)), source.line, ""};
  for (const KernelPlace& kernel : kernel_places()) {
    if (kernel.registered.line == place.line && kernel.registered.file == place.file)
      return place = {kernel.defined.file, kernel.defined.line, ""};
  }
  return place;
}

}  // namespace glass::impl
