/// \file
/// What one thread of a random kernel does. See Note [Which element gets which word].
///
/// No thread waits for another, so a plain loop over the threads gives the same values. The
/// stand-in for the GPU runs this code in that way.
#pragma once

#include <ATen/native/cuda/Philox.h>
#include <ATen/native/stubs/Draw.h>

#include <ATen/native/cuda/Cast.cuh>
#include <cmath>
#include <limits>
#include <numbers>

namespace at::native::cuda::draws {

// [sequence]
/// One thread's Philox sequence. Half of the counter is the thread, and half the position.
class Sequence {
 public:
  __device__ Sequence(const DrawStart& start, int64_t thread)
      : seed_(start.replayed != nullptr ? start.replayed[0] : start.seed),
        position_(((start.replayed != nullptr ? start.replayed[1] : 0) + start.offset) / 4),
        thread_(static_cast<uint64_t>(thread)) {}

  __device__ FourWords next() {
    const uint64_t position = position_++;
    return philox({{low(position), low(position >> 32), low(thread_), low(thread_ >> 32)}}, seed_);
  }
  // [sequence]

  __device__ uint64_t seed() const { return seed_; }
  __device__ uint64_t offset() const { return 4 * position_; }

 private:
  __device__ static uint32_t low(uint64_t bits) { return static_cast<uint32_t>(bits); }

  uint64_t seed_;
  uint64_t position_;
  uint64_t thread_;
};

/// The type in which values of `S` are made.
template <class S>
using Real = std::conditional_t<std::is_same_v<S, double>, double, float>;

/// The `i`th fraction that four words make: the middle of one of 2^32 or 2^53 steps. It is above 0,
/// and may round to 1.
template <class T>
__device__ T fraction(const FourWords& words, int i) {
  if constexpr (std::is_same_v<T, float>) {
    return static_cast<float>(words.at[i]) * 0x1p-32F + 0x1p-33F;
  } else {
    const uint64_t step = words.at[2 * i] ^ (uint64_t{words.at[2 * i + 1]} << 21);
    return static_cast<double>(step) * 0x1p-53 + 0x1p-54;
  }
}

/// The sine of a part of a turn, or for an odd `i` its cosine.
template <class T>
__device__ T wave(T turn, int i) {
  constexpr T kTurn = 2 * std::numbers::pi_v<T>;
#ifdef __CUDA_ARCH__
  // The general functions would need a stack, for angles that are far larger than these.
  if constexpr (std::is_same_v<T, float>) {
    return i % 2 == 0 ? __sinf(kTurn * turn) : __cosf(kTurn * turn);
  } else {
    return i % 2 == 0 ? sinpi(2 * turn) : cospi(2 * turn);
  }
#else
  return i % 2 == 0 ? std::sin(kTurn * turn) : std::cos(kTurn * turn);
#endif
}

/// Gives the `i`th of each `kCount` values to an element that lies `i * threads` further on.
template <int kCount, class Write>
__device__ void spread(const DrawProblem& p, int64_t thread, const Write& write) {
  Sequence sequence(p.start, thread);
  for (int64_t first = thread; first < p.count; first += kCount * p.threads) {
    const FourWords words = sequence.next();
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (const int64_t at = first + i * p.threads; at < p.count) write(at, words, i);
    }
  }
}

template <class S, Distribution kKind>
struct Reals {
  using T = Real<S>;

  __device__ static S value(const DrawSettings& settings, const FourWords& words, int i) {
    const auto first = static_cast<T>(settings.first);
    const auto second = static_cast<T>(settings.second);
    const T unit = fraction<T>(words, i);
    if constexpr (kKind == Distribution::Normal) {
      // Box and Muller: a radius and an angle make two independent values.
      const T radius = std::sqrt(-2 * std::log(fraction<T>(words, i & ~1)));
      return cast<S>(std::fma(radius * wave(fraction<T>(words, i | 1), i), second, first));
    } else if constexpr (kKind == Distribution::Exponential) {
      // Never 0, since `multinomial` divides by it.
      const T least = std::numeric_limits<T>::epsilon() / 2;
      return cast<S>((unit < 1 - least ? -std::log(unit) : least) / first);
    } else if constexpr (kKind == Distribution::Bernoulli) {
      return cast<S>(unit < first || first == 1 ? T{1} : T{0});
    } else {
      const auto rounded = [](T exact) { return cast<T>(cast<S>(exact)); };
      const T low = rounded(first);
      const T high = rounded(second);
      // The upper bound is not in the range, and the lower one takes its share.
      const T drawn = rounded(std::fma(unit, rounded(high - low), low));
      return cast<S>(drawn < high ? drawn : low);
    }
  }

  __device__ void operator()(const DrawProblem& p, int64_t thread) const {
    spread<16 / sizeof(T)>(p, thread, [&](int64_t at, const FourWords& words, int i) {
      static_cast<S*>(p.values)[at] = value(p.settings, words, i);
    });
  }
};

template <bool kIsWide>
struct Integers {
  __device__ void operator()(const DrawProblem& p, int64_t thread) const {
    const uint64_t range = p.settings.range;
    spread<kIsWide ? 2 : 4>(p, thread, [&](int64_t at, const FourWords& words, int i) {
      auto value = static_cast<uint64_t>(p.settings.lowest);
      if constexpr (kIsWide) {
        const uint64_t bits = uint64_t{words.at[2 * i]} << 32 | words.at[2 * i + 1];
        value = range == 0 ? bits : value + bits % range;
      } else {
        value += words.at[i] % static_cast<uint32_t>(range);
      }
      static_cast<int64_t*>(p.values)[at] = static_cast<int64_t>(value);
    });
  }
};

struct Fractions {
  __device__ void operator()(const DrawProblem& p, int64_t thread) const {
    const FourWords words = Sequence(p.start, thread).next();
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (const int64_t at = 4 * thread + i; at < p.count)
        static_cast<float*>(p.values)[at] = fraction<float>(words, i);
    }
  }
};

template <class S, int kNeighbours>
struct Dropout {
  using T = Real<S>;

  // The alignment lets one instruction move them all.
  template <class Element>
  struct alignas(sizeof(Element) * kNeighbours) Run {
    Element at[kNeighbours];
  };

  __device__ void operator()(const DrawProblem& p, int64_t thread) const {
    const auto chance = static_cast<T>(p.settings.first);
    const auto scale = static_cast<T>(p.settings.second);
    const auto keeps = [&](const FourWords& words, int i) {
      return fraction<float>(words, i) < chance;
    };
    const auto scaled = [&](S input, bool is_kept) {
      return cast<S>(cast<T>(input) * (is_kept ? scale : 0));
    };

    if constexpr (kNeighbours == 1) {
      spread<4>(p, thread, [&](int64_t at, const FourWords& words, int i) {
        const bool is_kept = p.mask[at] = keeps(words, i);
        static_cast<S*>(p.values)[at] = scaled(static_cast<const S*>(p.input)[at], is_kept);
      });
    } else {
      Sequence sequence(p.start, thread);
      for (int64_t at = thread; at < p.count / kNeighbours; at += p.threads) {
        Run<S> run = static_cast<const Run<S>*>(p.input)[at];
        Run<bool> mask;
        FourWords words{};
#pragma unroll
        for (int i = 0; i < kNeighbours; ++i) {
          if (i % 4 == 0) words = sequence.next();
          mask.at[i] = keeps(words, i % 4);
          run.at[i] = scaled(run.at[i], mask.at[i]);
        }
        static_cast<Run<S>*>(p.values)[at] = run;
        reinterpret_cast<Run<bool>*>(p.mask)[at] = mask;
      }
    }
  }
};

/// The thread of a run's first element shuffles the run, in Fisher and Yates's way.
struct Ties {
  __device__ void operator()(const DrawProblem& p, int64_t thread) const {
    const auto* keys = static_cast<const int64_t*>(p.input);
    if (thread > 0 && keys[thread - 1] == keys[thread]) return;
    uint32_t length = 1;
    while (thread + length < p.count && keys[thread + length] == keys[thread]) ++length;

    int64_t* run = static_cast<int64_t*>(p.values) + thread;
    Sequence sequence(p.start, thread);
    while (length > 1) {
      const FourWords words = sequence.next();
#pragma unroll
      for (const uint32_t word : words.at) {
        if (length == 1) break;
        const int64_t picked = run[word % length];
        run[word % length] = run[length - 1];
        run[--length] = picked;
      }
    }
  }
};

struct State {
  __device__ void operator()(const DrawProblem& p, int64_t thread) const {
    const Sequence sequence(p.start, thread);
    static_cast<uint64_t*>(p.values)[0] = sequence.seed();
    static_cast<uint64_t*>(p.values)[1] = sequence.offset();
  }
};

template <class S, int kNeighbours = 16 / sizeof(S), class Run>
void choose_dropout(int neighbours, const Run& run) {
  if (neighbours == kNeighbours) return run(Dropout<S, kNeighbours>());
  if constexpr (kNeighbours > 1) choose_dropout<S, kNeighbours / 2>(neighbours, run);
}

template <class S, class Run>
void choose_for(Distribution kind, const DrawProblem& p, const Run& run) {
  switch (kind) {
    case Distribution::Normal: return run(Reals<S, Distribution::Normal>());
    case Distribution::Exponential: return run(Reals<S, Distribution::Exponential>());
    case Distribution::Bernoulli: return run(Reals<S, Distribution::Bernoulli>());
    case Distribution::Dropout: return choose_dropout<S>(p.neighbours, run);
    default: return run(Reals<S, Distribution::Uniform>());
  }
}

/// Calls `run` with the functor that does one thread's part of the problem.
template <class Run>
void choose(Distribution kind, const DrawProblem& p, const Run& run) {
  if (kind == Distribution::Fractions) return run(Fractions());
  if (kind == Distribution::Ties) return run(Ties());
  if (kind == Distribution::State) return run(State());
  if (kind == Distribution::Integers)
    return p.settings.is_wide ? run(Integers<true>()) : run(Integers<false>());
  switch (p.dtype) {
    case kHalf: return choose_for<Half>(kind, p, run);
    case kBFloat16: return choose_for<BFloat16>(kind, p, run);
    case kFloat: return choose_for<float>(kind, p, run);
    case kDouble: return choose_for<double>(kind, p, run);
    default: TORCH_CHECK_NOT_IMPLEMENTED(false, "a GPU draws no values of ", p.dtype);
  }
}

}  // namespace at::native::cuda::draws
