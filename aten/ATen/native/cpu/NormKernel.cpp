// Batch, group and layer normalisation, each as a pass that sums and a pass that maps.
//
// With n = (x - mean) * rstd, and h the output's gradient times the weight, the input's gradient is
// rstd * (h - mean(h) - n * mean(h * n)). So backward too needs two sums for each set, and then a
// map that is affine in x and in the gradient.
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/simd/NetworkRows.h>

#include <cmath>

namespace at::native::cpu {
namespace {

using simd::Affine;
using simd::CentredSums;

struct Layout {
  int64_t batch;
  int64_t channels;
  int64_t length;
};

// The sums of each column of a matrix.
struct ColumnSums {
  explicit ColumnSums(int64_t columns) : plain(columns), product(columns) {}

  friend ColumnSums operator+(ColumnSums total, const ColumnSums& more) {
    for (size_t i = 0; i < total.plain.size(); ++i) {
      total.plain[i] += more.plain[i];
      total.product[i] += more.product[i];
    }
    return total;
  }

  std::vector<double> plain;
  std::vector<double> product;
};

struct Moments {
  Moments(double centre, CentredSums sums, int64_t count)
      : centre(centre),
        offset(sums.plain / static_cast<double>(count)),
        squares(sums.product - sums.plain * offset) {
    if (squares < 0) squares = 0;
  }

  double mean() const { return centre + offset; }
  // What is lost when the mean is rounded to `rounded`.
  double rounding_error(double rounded) const { return centre - rounded + offset; }

  double centre;
  double offset;   // From the centre to the mean.
  double squares;  // The sum of the squared distances from the mean.
};

template <class T>
const T* moved(const T* array, int64_t offset) {
  return array != nullptr ? array + offset : nullptr;
}

template <class T>
class Normalizer {
 public:
  Normalizer(Normalization kind, const NormProblem& problem)
      : kind_(kind),
        p_(problem),
        x_(static_cast<const T*>(problem.input)),
        weight_(static_cast<const T*>(problem.weight)),
        mean_(static_cast<T*>(problem.mean)),
        rstd_(static_cast<T*>(problem.rstd)) {
    // A group's channels belong to one example, so there each example's count as separate ones.
    if (kind == Normalization::Group) {
      channels_ = {1, p_.batch * p_.channels, p_.length};
      sets_ = {1, p_.batch * p_.groups, p_.channels / p_.groups * p_.length};
    }
  }

  void forward(const NormForward& forward) const {
    if (kind_ == Normalization::Layer) return layer_forward(forward);
    std::vector<double> errors(sets_.channels);
    if (kind_ != Normalization::Running) {
      const std::vector<Moments> moments = measure_sets();
      for (int64_t set = 0; set < sets_.channels; ++set) {
        errors[set] = save(set, moments[set], set_size(), forward.eps);
        store(forward.variance, set, moments[set].squares / static_cast<double>(set_size() - 1));
      }
    }
    const T* bias = static_cast<const T*>(forward.bias);
    std::vector<Affine<T>> maps(channels_.channels);
    for (int64_t i = 0; i < channels_.channels; ++i) {
      const int64_t set = i / channels_per_set();
      maps[i] = normalizing_map(set, errors[set], weight(i), bias ? bias[i % p_.channels] : 0);
    }
    map_channels(static_cast<T*>(forward.output), x_, nullptr, maps);
  }

  void backward(const NormBackward& backward) const {
    if (kind_ == Normalization::Layer) return layer_backward(backward);
    const T* grad = static_cast<const T*>(backward.grad_output);
    std::vector<T> centres(channels_.channels);
    for (int64_t i = 0; i < channels_.channels; ++i) centres[i] = mean_[i / channels_per_set()];
    const ColumnSums sums = sum_channels(channels_, grad, centres);

    ColumnSums parameter_sums(p_.channels);
    std::vector<CentredSums> set_sums(sets_.channels);
    for (int64_t i = 0; i < channels_.channels; ++i) {
      const int64_t set = i / channels_per_set();
      parameter_sums.plain[i % p_.channels] += sums.plain[i];
      parameter_sums.product[i % p_.channels] += sums.product[i] * rstd_[set];
      set_sums[set].plain += sums.plain[i] * weight(i);
      set_sums[set].product += sums.product[i] * weight(i);
    }
    store_parameter_gradients(backward, parameter_sums);
    if (backward.grad_input == nullptr) return;

    std::vector<Affine<T>> maps(channels_.channels);
    for (int64_t i = 0; i < channels_.channels; ++i) {
      const int64_t set = i / channels_per_set();
      maps[i] = kind_ == Normalization::Running
                    ? Affine<T>{0, rstd_[set] * weight(i), 0, 0}
                    : gradient_map(set, set_sums[set], set_size(), weight(i));
    }
    // With constant statistics the input plays no part, even if it is infinite.
    T* out = static_cast<T*>(backward.grad_input);
    if (kind_ == Normalization::Running) return map_channels(out, grad, nullptr, maps);
    map_channels(out, x_, grad, maps);
  }

 private:
  // Sums about the first element are exact enough for floats, since they are kept in doubles.
  // Doubles get a second pass, about the mean that the first one found.
  static constexpr int kPasses = std::is_same_v<T, float> ? 1 : 2;

  int64_t set_size() const { return sets_.batch * sets_.length; }
  int64_t channels_per_set() const { return channels_.channels / sets_.channels; }
  T weight(int64_t channel) const { return weight_ ? weight_[channel % p_.channels] : 1; }

  static void store(void* array, int64_t index, double value) {
    if (array != nullptr) static_cast<T*>(array)[index] = static_cast<T>(value);
  }

  // Returns the error of the mean that it saves.
  double save(int64_t set, const Moments& moments, int64_t count, double eps) const {
    store(mean_, set, moments.mean());
    store(rstd_, set, 1 / std::sqrt(moments.squares / static_cast<double>(count) + eps));
    return moments.rounding_error(mean_[set]);
  }

  void store_parameter_gradients(const NormBackward& backward, const ColumnSums& sums) const {
    for (int64_t i = 0; i < p_.channels; ++i) {
      store(backward.grad_bias, i, sums.plain[i]);
      store(backward.grad_weight, i, sums.product[i]);
    }
  }

  // What was lost when the mean was rounded to a T comes back in the shift.
  Affine<T> normalizing_map(int64_t set, double mean_error, T weight, T bias) const {
    const T scale = rstd_[set] * weight;
    return {mean_[set], scale, 0, static_cast<T>(bias - mean_error * scale)};
  }

  Affine<T> gradient_map(int64_t set, CentredSums sums, int64_t count, T weight) const {
    const double rstd = rstd_[set];
    const double share = -rstd / static_cast<double>(count);
    return {mean_[set], static_cast<T>(sums.product * rstd * rstd * share), rstd_[set] * weight,
            static_cast<T>(sums.plain * share)};
  }

  std::vector<Moments> measure_sets() const {
    std::vector<T> centres(sets_.channels);
    for (int64_t set = 0; set < sets_.channels; ++set) centres[set] = x_[set * sets_.length];
    std::vector<Moments> moments;
    for (int pass = 0; pass < kPasses; ++pass) {
      const ColumnSums sums = sum_channels(sets_, nullptr, centres);
      moments.clear();
      for (int64_t set = 0; set < sets_.channels; ++set) {
        moments.push_back({centres[set], {sums.plain[set], sums.product[set]}, set_size()});
        centres[set] = static_cast<T>(moments.back().mean());
      }
    }
    return moments;
  }

  // Vectors run along the length, or along the channels where those are innermost.
  ColumnSums sum_channels(Layout layout, const T* g, const std::vector<T>& centres) const {
    const int64_t channels = layout.channels;
    if (layout.length == 1) {
      const auto sum_rows = [&](int64_t begin, int64_t end, ColumnSums sums) {
        for (int64_t at = begin * channels; at < end * channels; at += channels) {
          rows_.add_to_columns(sums.plain.data(), sums.product.data(), x_ + at, moved(g, at),
                               centres.data(), channels);
        }
        return sums;
      };
      return parallel_reduce(0, layout.batch, grain_for(channels), ColumnSums(channels), sum_rows,
                             std::plus());
    }
    ColumnSums sums(channels);
    const int64_t grain = grain_for(layout.batch * layout.length);
    parallel_for(0, channels, grain, [&](int64_t begin, int64_t end) {
      for (int64_t channel = begin; channel < end; ++channel) {
        CentredSums total;
        for (int64_t example = 0; example < layout.batch; ++example) {
          const int64_t at = (example * channels + channel) * layout.length;
          const auto row = rows_.sum_row(x_ + at, moved(g, at), centres[channel], layout.length);
          total = {total.plain + row.plain, total.product + row.product};
        }
        sums.plain[channel] = total.plain;
        sums.product[channel] = total.product;
      }
    });
    return sums;
  }

  void map_channels(T* out, const T* x, const T* g, const std::vector<Affine<T>>& maps) const {
    const int64_t channels = channels_.channels;
    const int64_t length = channels_.length;
    if (length > 1) {
      const int64_t rows = channels_.batch * channels;
      return parallel_for(0, rows, grain_for(length), [&](int64_t begin, int64_t end) {
        for (int64_t row = begin, at = begin * length; row < end; ++row, at += length) {
          rows_.map_row(out + at, x + at, moved(g, at), maps[row % channels], length);
        }
      });
    }
    Affine<std::vector<T>> parts;
    for (const Affine<T>& map : maps) {
      parts.centre.push_back(map.centre);
      parts.x_scale.push_back(map.x_scale);
      parts.g_scale.push_back(map.g_scale);
      parts.shift.push_back(map.shift);
    }
    const Affine<const T*> columns{parts.centre.data(), parts.x_scale.data(), parts.g_scale.data(),
                                   parts.shift.data()};
    parallel_for(0, channels_.batch, grain_for(channels), [&](int64_t begin, int64_t end) {
      for (int64_t at = begin * channels; at < end * channels; at += channels) {
        rows_.map_columns(out + at, x + at, moved(g, at), columns, channels);
      }
    });
  }

  // A layer's set is one row, which is finished while it is in the cache.
  void layer_forward(const NormForward& forward) const {
    const int64_t count = p_.channels;
    const T* bias = static_cast<const T*>(forward.bias);
    parallel_for(0, p_.batch, grain_for(2 * count), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        const T* x = x_ + row * count;
        T* out = static_cast<T*>(forward.output) + row * count;
        Moments moments(x[0], {}, count);
        for (int pass = 0; pass < kPasses; ++pass) {
          const auto centre = static_cast<T>(moments.mean());
          moments = {centre, rows_.sum_row(x, nullptr, centre, count), count};
        }
        const double error = save(row, moments, count, forward.eps);
        rows_.map_and_weigh(out, x, normalizing_map(row, error, 1, 0), weight_, bias, count);
      }
    });
  }

  void layer_backward(const NormBackward& backward) const {
    const int64_t count = p_.channels;
    const std::vector<T> zeros(count);
    const auto do_rows = [&](int64_t begin, int64_t end, ColumnSums sums) {
      std::vector<T> scratch(count);
      for (int64_t row = begin; row < end; ++row) {
        const T* x = x_ + row * count;
        const T* grad = static_cast<const T*>(backward.grad_output) + row * count;
        if (backward.grad_weight != nullptr || backward.grad_bias != nullptr) {
          rows_.map_row(scratch.data(), x, nullptr, {mean_[row], rstd_[row], 0, 0}, count);
          rows_.add_to_columns(sums.plain.data(), sums.product.data(), scratch.data(), grad,
                               zeros.data(), count);
        }
        if (backward.grad_input != nullptr) {
          rows_.weigh(scratch.data(), grad, weight_, nullptr, count);
          const CentredSums row_sums = rows_.sum_row(x, scratch.data(), mean_[row], count);
          rows_.map_row(static_cast<T*>(backward.grad_input) + row * count, x, scratch.data(),
                        gradient_map(row, row_sums, count, 1), count);
        }
      }
      return sums;
    };
    store_parameter_gradients(backward, parallel_reduce(0, p_.batch, grain_for(4 * count),
                                                        ColumnSums(count), do_rows, std::plus()));
  }

  Normalization kind_;
  const NormProblem& p_;
  const T* x_;
  const T* weight_;
  T* mean_;
  T* rstd_;
  Layout channels_{p_.batch, p_.channels, p_.length};  // Each "channel" here has one map.
  Layout sets_ = channels_;                            // Each "channel" here has one mean.
  const simd::StatisticsRows<T>& rows_ = simd::statistics_rows<T>();
};

}  // namespace

void norm_kernel(Normalization kind, const NormProblem& problem, const NormForward& forward) {
  if (problem.dtype == kFloat) return Normalizer<float>(kind, problem).forward(forward);
  Normalizer<double>(kind, problem).forward(forward);
}

void norm_backward_kernel(Normalization kind, const NormProblem& problem,
                          const NormBackward& backward) {
  if (problem.dtype == kFloat) return Normalizer<float>(kind, problem).backward(backward);
  Normalizer<double>(kind, problem).backward(backward);
}

}  // namespace at::native::cpu
