// AMX's instructions, and the asking of whether they may be used.
#include <ATen/native/cpu/simd/Amx.h>

#ifdef __x86_64__
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace at::native::simd {
namespace {

// They are written in assembly, since GCC's intrinsics do not tell it what memory they read.
class Amx {
 public:
  // Another library may have shaped this thread's tiles since the last product.
  Amx() {
    struct alignas(64) Shapes {
      uint8_t palette = 1;
      uint8_t unused[15] = {};
      uint16_t row_bytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
      uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
    };
    static constexpr Shapes kShapes{};
    static_assert(sizeof(kShapes) == 64);
    asm volatile("ldtilecfg %0" : : "m"(kShapes));
  }
  ~Amx() { asm volatile("tilerelease"); }
  Amx(const Amx&) = delete;
  Amx& operator=(const Amx&) = delete;

  template <int kTile, int... kOthers>
  static void zero() {
    asm volatile("tilezero %%tmm%c0" : : "i"(kTile));
    if constexpr (sizeof...(kOthers) > 0) zero<kOthers...>();
  }
  template <int kTile>
  static void load(const float* in, int64_t stride) {
    asm volatile("tileloadd (%0,%1,4), %%tmm%c2" : : "r"(in), "r"(stride), "i"(kTile) : "memory");
  }
  template <int kTile>
  static void store(float* out, int64_t stride) {  // NOLINT(readability-non-const-parameter)
    asm volatile("tilestored %%tmm%c2, (%0,%1,4)" : : "r"(out), "r"(stride), "i"(kTile) : "memory");
  }
  template <int kSums, int kLeft, int kRight>
  static void multiply_add() {
    asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(kSums), "i"(kLeft), "i"(kRight));
  }
};

}  // namespace

bool has_amx() {
  constexpr unsigned kTilesOfBFloat16 = 1U << 24 | 1U << 22;  // AMX-TILE and AMX-BF16.
  constexpr int kRequestPermission = 0x1023;                  // Linux's ARCH_REQ_XCOMP_PERM,
  constexpr int kTileData = 18;                               // and its XFEATURE_XTILEDATA.
  unsigned ignored = 0;
  unsigned features = 0;
  return __get_cpuid_count(7, 0, &ignored, &ignored, &ignored, &features) != 0 &&
         (features & kTilesOfBFloat16) == kTilesOfBFloat16 &&
         syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
}

[[gnu::target("avx512f"), gnu::flatten]] void multiply_with_amx(
    const PanelProduct<float>& product) {
  multiply_tiles<Amx>(product);
}

}  // namespace at::native::simd
#endif
