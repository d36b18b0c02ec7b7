/// \file
/// The states through which a path of connectionist temporal classification goes.
///
/// Note [Forward-backward]
/// A target of L labels has 2L + 1 states: the labels, with a blank before, between and after them.
/// At each frame a path stays, moves on, or skips a blank that lies between two different labels.
/// It starts in one of the first two states and ends in one of the last two.
///
/// alpha(t, s) is the probability of all the paths that are in state s at frame t, up to and with
/// that frame. beta(t, s) is that of all the ways to finish from there, after that frame. Each is a
/// sum of three of its neighbours in time, and both are kept as logarithms. The loss is -log(P),
/// where P is the last frame's alpha in the last two states, and alpha * beta / P is the share of
/// the paths that pass through (t, s).
///
/// The gradient of a log-probability is minus the shares of the states that have its class. As in
/// PyTorch, the probability itself is added, which the gradient of log_softmax then takes off.
#pragma once

#include <ATen/native/stubs/Losses.h>

#include <cmath>

namespace at::native::functors {

/// The logarithm of a probability of 0.
template <class T>
C10_HOST_DEVICE T impossible() {
  return static_cast<T>(-HUGE_VAL);
}

/// log(exp(a) + exp(b) + exp(c))
template <class T>
C10_HOST_DEVICE T log_of_sum(T a, T b, T c) {
  const T larger = a > b ? a : b;
  const T largest = larger > c ? larger : c;
  const T shift = largest == impossible<T>() ? 0 : largest;
  return std::log(std::exp(a - shift) + std::exp(b - shift) + std::exp(c - shift)) + shift;
}

/// One example, for a kernel that computes in `T`.
template <class T>
struct CtcPaths {
  C10_HOST_DEVICE CtcPaths(const CtcProblem& problem, int64_t index)
      : p(problem),
        example(index),
        frames(problem.examples[index].frames),
        states(2 * problem.examples[index].labels + 1),
        labels(problem.targets + problem.examples[index].first_label) {}

  /// A label that is no class, or null.
  C10_HOST_DEVICE const int64_t* bad_label() const {
    for (int64_t i = 0; i < states / 2; ++i) {
      if (labels[i] < 0 || labels[i] >= p.classes) return labels + i;
    }
    return nullptr;
  }

  C10_HOST_DEVICE int64_t class_of(int64_t s) const { return s % 2 == 0 ? p.blank : labels[s / 2]; }
  C10_HOST_DEVICE bool may_skip_to(int64_t s) const {
    return s >= 2 && s < states && class_of(s) != class_of(s - 2);
  }

  /// Where frame `t` starts, among the log-probabilities or their gradients.
  C10_HOST_DEVICE int64_t frame_at(int64_t t) const { return (t * p.batch + example) * p.classes; }
  C10_HOST_DEVICE T emission(int64_t t, int64_t s) const {
    return p.log_probs.get<T>(frame_at(t) + class_of(s));
  }
  C10_HOST_DEVICE T* alpha(int64_t t) const {
    return static_cast<T*>(p.log_alpha) + (example * p.frames + t) * p.states;
  }

  /// log(P), once alpha is known. With no frames, only a target with no labels is possible.
  C10_HOST_DEVICE T log_likelihood() const {
    if (frames == 0) return states == 1 ? 0 : impossible<T>();
    const T* last = alpha(frames - 1);
    return log_of_sum(last[states - 1], states > 1 ? last[states - 2] : impossible<T>(),
                      impossible<T>());
  }

  /// How many frames have a gradient. That of the others is 0.
  C10_HOST_DEVICE int64_t frames_with_gradient() const {
    return p.zero_infinity && p.loss.get<T>(example) == -impossible<T>() ? 0 : frames;
  }

  const CtcProblem& p;
  int64_t example;
  int64_t frames;
  int64_t states;
  const int64_t* labels;
};

}  // namespace at::native::functors
