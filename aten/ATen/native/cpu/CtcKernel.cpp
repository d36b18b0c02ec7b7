// Connectionist temporal classification. See Note [Forward-backward].
//
// Threads share the examples. Within one, the frames come in turn and a vector holds several
// states.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/LossKernels.h>
#include <ATen/native/cpu/WideArray.h>
#include <ATen/native/cpu/simd/LossRows.h>
#include <ATen/native/functors/Ctc.h>
#include <ATen/native/functors/Losses.h>

#include <vector>

namespace at::native::cpu {
namespace {

template <class T>
class Trellis {
 public:
  Trellis(const CtcProblem& problem, int64_t example)
      : p_(problem),
        paths_(problem, example),
        states_(paths_.states),
        padded_(states_ + 4, kImpossible),
        barriers_(states_ + 2) {
    if (const int64_t* bad = paths_.bad_label()) {
      const int64_t facts[] = {*bad, example, p_.classes};
      functors::raise_bad_target(facts);
    }
    for (int64_t s = 0; s < states_ + 2; ++s)
      barriers_[s] = paths_.may_skip_to(s) ? 0 : kImpossible;
  }

  void forward() {
    std::fill(paths_.alpha(0), paths_.alpha(p_.frames), kImpossible);

    // Before the first frame, every path counts as being in the first state.
    T* before = &padded_[2];
    before[0] = 0;
    for (int64_t t = 0; t < paths_.frames; ++t) {
      T* alpha = paths_.alpha(t);
      rows_.log_of_sums(alpha, before, before - 1, before - 2, barriers_.data(), states_);
      for (int64_t s = 0; s < states_; ++s) before[s] = alpha[s] += paths_.emission(t, s);
    }
    p_.loss.set(paths_.example, -paths_.log_likelihood());
  }

  void backward() {
    const WideArray<T> log_probs(p_.log_probs);
    const WideArray<T> out(p_.grad_log_probs);
    const T grad = p_.grad.get<T>(paths_.example);
    const T log_likelihood = paths_.log_likelihood();
    const int64_t counted = paths_.frames_with_gradient();
    std::vector<T> beta(states_);
    std::vector<T> shares(states_);
    std::vector<T> spare(p_.classes);

    // After the last frame, every path counts as moving to the last state.
    T* after = &padded_[2];
    after[states_ - 1] = 0;
    for (int64_t t = p_.frames - 1; t >= 0; --t) {
      T* frame = out.target(paths_.frame_at(t), spare.data());
      if (t >= counted) {
        std::fill_n(frame, p_.classes, T{0});
      } else {
        rows_.log_of_sums(beta.data(), after, after + 1, after + 2, &barriers_[2], states_);
        for (int64_t s = 0; s < states_; ++s) {
          shares[s] = paths_.alpha(t)[s] + beta[s] - log_likelihood;
          after[s] = beta[s] + paths_.emission(t, s);
        }
        rows_.exponentials(shares.data(), shares.data(), states_);
        rows_.exponentials(frame, log_probs.read(paths_.frame_at(t), p_.classes, spare.data()),
                           p_.classes);
        for (int64_t s = 0; s < states_; ++s) frame[paths_.class_of(s)] -= shares[s];
        for (int64_t c = 0; c < p_.classes; ++c) frame[c] *= grad;
      }
      out.commit(paths_.frame_at(t), p_.classes, frame);
    }
  }

 private:
  static constexpr T kImpossible = -std::numeric_limits<T>::infinity();

  const CtcProblem& p_;
  const simd::LossRows<T>& rows_ = simd::loss_rows<T>();
  functors::CtcPaths<T> paths_;
  int64_t states_;
  std::vector<T> padded_;    // The frame beside this one, with two impossible states at each end.
  std::vector<T> barriers_;  // What a skip to each state adds.
};

template <class Visit>
void for_each_example(const CtcProblem& p, const Visit& visit) {
  const int64_t grain = 1 + internal::GRAIN_SIZE / 16 / (p.frames * p.states);
  parallel_for(0, p.batch, grain, [&](int64_t begin, int64_t end) {
    for (int64_t example = begin; example < end; ++example) {
      if (p.log_probs.dtype == kDouble) {
        visit(Trellis<double>(p, example));
      } else {
        visit(Trellis<float>(p, example));
      }
    }
  });
}

}  // namespace

void ctc_kernel(const CtcProblem& problem) {
  for_each_example(problem, [](auto trellis) { trellis.forward(); });
}

void ctc_backward_kernel(const CtcProblem& problem) {
  for_each_example(problem, [](auto trellis) { trellis.backward(); });
}

}  // namespace at::native::cpu
