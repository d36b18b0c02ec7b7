#include <ATen/native/cpu/simd/Simd.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cctype>

namespace at::native::simd {
namespace {

// Highway gives better targets lower bits.
constinit int64_t allowed_targets = HWY_TARGETS;

int64_t best_of(int64_t targets) { return targets & -targets; }

std::string name_of_target(int64_t target) {
  if (target == HWY_AVX3) return "AVX512";
  if (target == HWY_AVX2) return "AVX2";
  if (target == HWY_SSE4) return "SSE4";
  return target == HWY_NEON ? "NEON" : "DEFAULT";
}

int64_t targets_of_processor() {
  static const int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  return targets;
}

}  // namespace

std::string current_target() {
  return name_of_target(best_of(targets_of_processor() & allowed_targets));
}

std::vector<std::string> available_targets() {
  std::vector<std::string> names;
  for (int64_t rest = targets_of_processor(); rest != 0; rest &= rest - 1) {
    names.push_back(name_of_target(best_of(rest)));
  }
  return names;
}

void limit_target(const std::string& name) {
  std::string wanted = name;
  std::ranges::transform(wanted, wanted.begin(), [](unsigned char c) { return std::toupper(c); });
  int64_t rest = HWY_TARGETS;
  while (rest != 0 && name_of_target(best_of(rest)) != wanted) rest &= rest - 1;
  TORCH_CHECK_VALUE(rest != 0, "'", name,
                    "' is not a SIMD target of this build; this processor runs ",
                    ArrayRef<std::string>(available_targets()));
  targets_of_processor();  // Ask before Highway is told to hide some.
  allowed_targets = rest;
  hwy::DisableTargets(HWY_TARGETS & ~rest);
}

}  // namespace at::native::simd
