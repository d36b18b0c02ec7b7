/// \file
/// A source of random numbers.
///
/// Random operators draw from the default generator unless they are given another. With the same
/// seed and the same calls, the values are those of PyTorch on the CPU. Threads may share one: each
/// call holds a lock while it draws.
///
/// In PyTorch: ATen/core/Generator.h and ATen/CPUGeneratorImpl.h.
#pragma once

#include <ATen/core/MersenneTwister.h>
#include <c10/core/Device.h>
#include <c10/util/intrusive_ptr.h>

#include <cstdint>
#include <optional>

namespace at {

class Tensor;

namespace impl {
class RandomSource;
}  // namespace impl

/// The seed of a generator that is made without one.
inline constexpr uint64_t default_rng_seed_val = 67280421310721;

/// The state behind a Generator.
class CPUGeneratorImpl final : public c10::intrusive_ptr_target {
 public:
  /// A generator that starts from `seed`.
  explicit CPUGeneratorImpl(uint64_t seed = default_rng_seed_val)
      : seed_(seed), engine_(static_cast<uint32_t>(seed)) {}

 private:
  friend class Generator;
  friend class impl::RandomSource;

  uint64_t seed_;
  impl::MersenneTwister engine_;
  std::optional<double> spare_normal_;  // Normal values are made in pairs.
};

/// A handle to a generator. Copies draw from the same sequence.
class Generator {
 public:
  /// No generator. An operator that is given this uses the default one.
  Generator() = default;
  /// A handle to `impl`.
  explicit Generator(c10::intrusive_ptr<CPUGeneratorImpl> impl) : impl_(std::move(impl)) {}

  /// Whether it refers to a generator.
  bool defined() const { return impl_.defined(); }
  /// The device that it draws on.
  Device device() const { return kCPU; }
  /// Starts again from `seed`.
  void set_current_seed(uint64_t seed);
  /// The seed that it last started from.
  uint64_t current_seed() const;
  /// Starts again from a seed that the system picks, and returns it.
  uint64_t seed();
  /// The whole state as bytes, in the form that PyTorch's `get_rng_state` gives.
  Tensor get_state() const;
  /// Continues from a state that get_state() gave.
  void set_state(const Tensor& state);
  /// An independent generator in the same state.
  Generator clone() const;
  /// The object, still owned by this handle.
  CPUGeneratorImpl* unsafeGetGeneratorImpl() const { return impl_.get(); }

  /// Whether both are handles to one generator.
  bool operator==(const Generator&) const = default;

 private:
  c10::intrusive_ptr<CPUGeneratorImpl> impl_;
};

/// A new generator: `make_generator<CPUGeneratorImpl>(seed)`.
template <class Impl, class... Args>
Generator make_generator(Args&&... args) {
  return Generator(c10::make_intrusive<Impl>(std::forward<Args>(args)...));
}

/// Seeds the default generator.
void manual_seed(uint64_t seed);

namespace detail {

/// The generator that operators use when they are given none. It starts from a random seed.
const Generator& getDefaultCPUGenerator();

inline Generator createCPUGenerator(uint64_t seed = default_rng_seed_val) {
  return make_generator<CPUGeneratorImpl>(seed);
}

}  // namespace detail
}  // namespace at
