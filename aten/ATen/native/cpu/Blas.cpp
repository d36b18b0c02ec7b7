#include <ATen/Parallel.h>
#include <ATen/ThreadTeam.h>
#include <ATen/native/cpu/Blas.h>
#include <c10/trace/Recorder.h>
#include <c10/util/Exception.h>
#include <dlfcn.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace trace = c10::impl::trace;

namespace at::native::cpu {
namespace {

constexpr const char* kVariable = "TENSORGLASS_BLAS_LIBRARY";

// The one that the user names. Otherwise the one that the build found, and then, for a machine that
// keeps it elsewhere, whichever of that name the loader finds.
std::vector<std::string> candidates() {
  const char* named = secure_getenv(kVariable);
  if (named != nullptr && *named != '\0') return {named};
  return {AT_BLAS_FOLDER "/" AT_BLAS_NAME, AT_BLAS_NAME};
}

// It is never unloaded, since its threads may outlive us.
class Library {
 public:
  Library() {
    std::string failures;
    for (const std::string& path : candidates()) {
      handle_ = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
      path_ = path;
      if (handle_ != nullptr) break;
      failures += str("\n  ", dlerror());
    }
    TORCH_CHECK(handle_ != nullptr,
                "this needs a library with the BLAS and LAPACK, and none could be loaded. Install "
                "OpenBLAS (on Debian, libopenblas0-openmp), or set ",
                kVariable, " to the path of such a library.", failures);
    if (trace::enabled(trace::Layer::Kernel))
      trace::record(trace::Entry(trace::Layer::Kernel, "load", "BLAS").add("path", path_));
    set_openmp_threads_ = reinterpret_cast<Setter>(dlsym(handle_, "omp_set_num_threads"));
    set_own_threads_ = reinterpret_cast<Setter>(dlsym(handle_, "openblas_set_num_threads"));
  }

  template <class T>
  Blas<T> routines() const {
    const auto find = [this]<class Routine>(Routine& routine, const char* name) {
      const std::string symbol = str(std::is_same_v<T, float> ? "s" : "d", name, "_");
      routine = reinterpret_cast<Routine>(dlsym(handle_, symbol.c_str()));
      TORCH_CHECK(routine != nullptr, path_, " lacks ", symbol, "; set ", kVariable,
                  " to the path of a library with both the BLAS and LAPACK");
    };
    Blas<T> all{};
    find(all.gemm, "gemm");
    find(all.trsm, "trsm");
    find(all.getrf, "getrf");
    find(all.getrs, "getrs");
    find(all.potrf, "potrf");
    find(all.geqrf, "geqrf");
    find(all.orgqr, "orgqr");
    find(all.gesdd, "gesdd");
    find(all.syevd, "syevd");
    return all;
  }

  // An OpenMP build asks its runtime for the count, and that runtime may be another than ours. Any
  // other build has a pool of its own, with one count for the whole process.
  void limit_threads() const {
    impl::apply_thread_count();
    const int threads = impl::team::blas_threads(get_num_threads());
    if (set_openmp_threads_ != nullptr) {
      set_openmp_threads_(in_parallel_region() ? 1 : threads);
    } else if (set_own_threads_ != nullptr) {
      set_own_threads_(threads);
    }
  }

 private:
  using Setter = void (*)(int);

  void* handle_ = nullptr;
  std::string path_;
  Setter set_openmp_threads_ = nullptr;
  Setter set_own_threads_ = nullptr;
};

// If loading throws, the next call tries again.
const Library& library() {
  static const Library& loaded = *new Library;
  return loaded;
}

}  // namespace

template <class T>
const Blas<T>& blas() {
  static const Blas<T> routines = library().routines<T>();
  library().limit_threads();
  return routines;
}

template const Blas<float>& blas();
template const Blas<double>& blas();

}  // namespace at::native::cpu
