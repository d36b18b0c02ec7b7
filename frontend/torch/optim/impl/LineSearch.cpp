#include <torch/optim/impl/LineSearch.h>

#include <algorithm>
#include <cmath>

namespace torch::optim::impl {
namespace {

// These are PyTorch's, so that both libraries probe the same places.
constexpr double kShareOfPromise = 1e-4;
constexpr double kFlatEnough = 0.9;
constexpr double kLeastChange = 1e-9;
constexpr int kMostRetries = 25;

// Where, from `least` to `most`, the cubic that fits both probes is lowest. With no such cubic,
// halfway.
double lowest_of_cubic(const Probe& a, const Probe& b, double least, double most) {
  const double span = b.length - a.length;
  const double bend = a.slope + b.slope - 3 * (b.loss - a.loss) / span;
  const double root = std::copysign(std::sqrt(bend * bend - a.slope * b.slope), span);
  const double place = b.length - span * (b.slope + root - bend) / (b.slope - a.slope + 2 * root);
  return std::isnan(place) ? (least + most) / 2 : std::min(std::max(place, least), most);
}

class Search {
 public:
  Search(const Probe& start, double reach, c10::function_ref<Probe(double)> probe_at)
      : start_(start), reach_(reach), probe_at_(probe_at) {}

  // Strides out until a probe is good, or a good length must lie behind it.
  Probe stride_out(double first_length) {
    Probe behind = start_;
    Probe front = probe_at_(first_length);
    while (retries_ < kMostRetries) {
      const bool has_risen = retries_ > 1 && front.loss >= behind.loss;
      if (has_risen || !is_low_enough(front)) return close_in(behind, front);
      if (is_flat(front)) return front;
      if (front.slope >= 0) return close_in(behind, front);
      const double least = front.length + (front.length - behind.length) / 100;
      const double length = lowest_of_cubic(behind, front, least, 10 * front.length);
      behind = std::exchange(front, retry_at(length));
    }
    return front.loss < start_.loss ? front : start_;
  }

 private:
  // A loss that is NaN is not.
  bool is_low_enough(const Probe& probe) const {
    return probe.loss <= start_.loss + kShareOfPromise * probe.length * start_.slope;
  }

  bool is_flat(const Probe& probe) const {
    return std::abs(probe.slope) <= -kFlatEnough * start_.slope;
  }

  Probe retry_at(double length) {
    ++retries_;
    return probe_at_(length);
  }

  // A guess in the outer tenths would barely shorten the interval, so two running are not allowed.
  double guess_between(const Probe& a, const Probe& b) {
    const auto [least, most] = std::minmax(a.length, b.length);
    const double guess = lowest_of_cubic(a, b, least, most);
    const double margin = (most - least) / 10;
    const double inner = std::min(std::max(guess, least + margin), most - margin);
    guessed_outer_ = !guessed_outer_ && inner != guess && guess > least && guess < most;
    return guessed_outer_ ? guess : inner;
  }

  // Shortens an interval that holds a good length.
  Probe close_in(Probe best, Probe other) {
    for (;;) {
      if (other.loss < best.loss) std::swap(best, other);
      const double width = other.length - best.length;
      if (retries_ == kMostRetries || std::abs(width) * reach_ < kLeastChange) return best;
      Probe probe = retry_at(guess_between(best, other));
      if (!is_low_enough(probe) || probe.loss >= best.loss) {
        other = std::move(probe);
      } else if (is_flat(probe)) {
        return probe;
      } else {
        if (probe.slope * width >= 0) other = best;  // Downhill is back towards `best`.
        best = std::move(probe);
      }
    }
  }

  const Probe& start_;
  double reach_;
  c10::function_ref<Probe(double)> probe_at_;
  int retries_ = 0;
  bool guessed_outer_ = false;
};

}  // namespace

Probe search_line(const Probe& start, double first_length, double reach,
                  c10::function_ref<Probe(double length)> probe_at) {
  return Search(start, reach, probe_at).stride_out(first_length);
}

}  // namespace torch::optim::impl
