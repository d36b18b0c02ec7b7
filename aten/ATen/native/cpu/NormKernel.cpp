// Batch, group, layer and RMS normalisation, each as a pass that sums and a pass that maps.
//
// With n = (x - mean) * rstd, and h the output's gradient times the weight, the input's gradient is
// rstd * (h - mean(h) - n * mean(h * n)). So backward too needs two sums for each set, and then a
// map that is affine in x and in the gradient. For RMS, both `mean` and mean(h) count as 0.
//
// In PyTorch: batch_norm_kernel.cpp, group_norm_kernel.cpp and layer_norm_kernel.cpp, in
// ATen/native/cpu.
#include <ATen/native/cpu/FixedParts.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/NormOperands.h>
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

  // Where a few channels come last, several rows are taken as one line of this many elements.
  int64_t joined_width() const {
    constexpr int64_t kLine = 512;
    return std::clamp<int64_t>(std::min(kLine / std::max<int64_t>(channels, 1), batch / 16), 1,
                               kLine) *
           channels;
  }
};

// Each part of a sum over rows has sums of its own to clear and to add, so it takes many rows.
int64_t rows_in_a_part(int64_t rows, int64_t steps) {
  return std::max(grain_for(steps), std::clamp<int64_t>(rows / 16, 4, 32));
}

// The sums of each column of a matrix.
struct ColumnSums {
  explicit ColumnSums(int64_t columns = 0) : plain(columns), product(columns) {}

  // `more` may have several rows' worth of columns.
  void operator+=(const ColumnSums& more) {
    for (size_t row = 0; row < more.plain.size(); row += plain.size()) {
      for (size_t i = 0; i < plain.size(); ++i) {
        plain[i] += more.plain[row + i];
        product[i] += more.product[row + i];
      }
    }
  }

  std::vector<double> plain;
  std::vector<double> product;
};

// The same for a gradient. Its sums are not subtracted from each other afterwards, so a few rows at
// a time can be added as `T`s, of which a vector may hold twice as many.
template <class T>
class GradientColumns {
 public:
  explicit GradientColumns(int64_t columns) : sums_(columns), recent_(2 * columns) {}

  T* plain() { return recent_.data(); }
  T* product() { return recent_.data() + sums_.plain.size(); }
  void end_row() {
    if (++rows_ % 32 == 0) fold();
  }
  ColumnSums finish() {
    if (rows_ % 32 != 0) fold();
    return std::move(sums_);
  }

 private:
  void fold() {
    for (size_t i = 0; i < sums_.plain.size(); ++i) {
      sums_.plain[i] += std::exchange(plain()[i], 0);
      sums_.product[i] += std::exchange(product()[i], 0);
    }
  }

  ColumnSums sums_;
  std::vector<T> recent_;
  int64_t rows_ = 0;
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

CentredSums operator+(CentredSums a, CentredSums b) {
  return {a.plain + b.plain, a.product + b.product};
}

// `T` is what it computes in: float or double. With `kTiled` the input has 16 bits.
template <class T, bool kTiled = false>
class Normalizer {
 public:
  Normalizer(Normalization kind, const NormProblem& problem, const void* grad, void* out)
      : kind_(kind),
        p_(problem),
        arrays_(problem, grad, out),
        weight_(problem.weight, problem.channels) {
    // A group's channels belong to one example, so there each example's count as separate ones.
    if (kind == Normalization::Group) {
      channels_ = {1, p_.batch * p_.channels, p_.length};
      sets_ = {1, p_.batch * p_.groups, p_.channels / p_.groups * p_.length};
    }
  }

  void forward(const NormForward& forward) const {
    if (is_by_rows()) return layer_forward(forward);
    std::vector<Statistics> sets(sets_.channels);
    if (kind_ == Normalization::Running) {
      for (int64_t set = 0; set < sets_.channels; ++set) sets[set] = saved(set);
    } else {
      const std::vector<Moments> moments = measure_sets();
      for (int64_t set = 0; set < sets_.channels; ++set) {
        sets[set] = save(set, moments[set], set_size());
        const double unbiased = moments[set].squares / static_cast<double>(set_size() - 1);
        move_towards(p_.running_mean, set, sets[set].mean, forward.momentum);
        move_towards(p_.running_var, set, static_cast<T>(unbiased), forward.momentum);
      }
    }
    std::vector<Affine<T>> maps(channels_.channels);
    for (int64_t i = 0; i < channels_.channels; ++i) {
      maps[i] = normalizing_map(sets[i / channels_per_set()], weight(i),
                                forward.bias.get_or(i % p_.channels, T{0}));
    }
    map_channels(maps, /*of_gradient=*/false);
  }

  void backward(const NormBackward& backward) const {
    if (is_by_rows()) return layer_backward(backward);
    std::vector<T> centres(channels_.channels);
    for (int64_t i = 0; i < channels_.channels; ++i)
      centres[i] = saved(i / channels_per_set()).mean;
    const ColumnSums sums = sum_channels(channels_, centres, /*of_gradient=*/true);

    ColumnSums parameter_sums(p_.channels);
    std::vector<CentredSums> set_sums(sets_.channels);
    for (int64_t i = 0; i < channels_.channels; ++i) {
      const int64_t set = i / channels_per_set();
      parameter_sums.plain[i % p_.channels] += sums.plain[i];
      parameter_sums.product[i % p_.channels] += sums.product[i] * saved(set).rstd;
      set_sums[set].plain += sums.plain[i] * weight(i);
      set_sums[set].product += sums.product[i] * weight(i);
    }
    store_parameter_gradients(backward, parameter_sums);
    if (backward.grad_input == nullptr) return;

    // With constant statistics the input plays no part, even if it is infinite.
    const bool is_constant = kind_ == Normalization::Running;
    std::vector<Affine<T>> maps(channels_.channels);
    for (int64_t i = 0; i < channels_.channels; ++i) {
      const int64_t set = i / channels_per_set();
      maps[i] = is_constant ? Affine<T>{0, saved(set).rstd * weight(i), 0, 0}
                            : gradient_map(saved(set), set_sums[set], set_size(), weight(i));
    }
    map_channels(maps, /*of_gradient=*/is_constant);
  }

 private:
  using Run = typename NormArrays<T, kTiled>::Run;
  struct Statistics {
    T mean;
    T rstd;
    double mean_error;  // What was lost when the mean was rounded to a T.
  };

  // Sums about the first element are exact enough for floats, since they are kept in doubles.
  // Doubles get a second pass, about the mean that the first one found.
  static constexpr int kPasses = std::is_same_v<T, float> ? 1 : 2;

  bool is_by_rows() const { return kind_ == Normalization::Layer || kind_ == Normalization::Rms; }
  int64_t set_size() const { return sets_.batch * sets_.length; }
  int64_t channels_per_set() const { return channels_.channels / sets_.channels; }
  T weight(int64_t channel) const { return p_.weight ? *weight_.from(channel % p_.channels) : 1; }

  C10_ALWAYS_INLINE Statistics saved(int64_t set) const {
    return {mean_of_set<T>(p_, set), rstd_of_set<T>(p_, set), 0};
  }

  // Forward always has its statistics in T.
  C10_ALWAYS_INLINE Statistics save(int64_t set, const Moments& moments, int64_t count) const {
    const auto mean = static_cast<T>(moments.mean());
    const auto rstd =
        static_cast<T>(1 / std::sqrt(moments.squares / static_cast<double>(count) + p_.eps));
    if (p_.mean) static_cast<T*>(p_.mean.data)[set] = mean;
    static_cast<T*>(p_.rstd.data)[set] = rstd;
    return {mean, rstd, moments.rounding_error(mean)};
  }

  void store_parameter_gradients(const NormBackward& backward, const ColumnSums& sums) const {
    for (int64_t i = 0; i < p_.channels; ++i) {
      backward.grad_bias.set(i, sums.plain[i]);
      backward.grad_weight.set(i, sums.product[i]);
    }
  }

  static Affine<T> normalizing_map(const Statistics& set, T weight, T bias) {
    const T scale = set.rstd * weight;
    return {set.mean, scale, 0, static_cast<T>(bias - set.mean_error * scale)};
  }

  static Affine<T> gradient_map(const Statistics& set, CentredSums sums, int64_t count, T weight) {
    const double rstd = set.rstd;
    const double share = -rstd / static_cast<double>(count);
    return {set.mean, static_cast<T>(sums.product * rstd * rstd * share), set.rstd * weight,
            static_cast<T>(sums.plain * share)};
  }

  C10_ALWAYS_INLINE CentredSums sum_row(int64_t at, int64_t count, T centre) const {
    CentredSums total;
    arrays_.read(at, count, [&](const Run& run) {
      const CentredSums part = rows_.sum_row(run.x, run.g, centre, run.count);
      total = run.first == 0 ? part : total + part;
    });
    return total;
  }

  std::vector<Moments> measure_sets() const {
    std::vector<T> centres(sets_.channels);
    for (int64_t set = 0; set < sets_.channels; ++set)
      centres[set] = arrays_.input(set * sets_.length);
    std::vector<Moments> moments;
    for (int pass = 0; pass < kPasses; ++pass) {
      const ColumnSums sums = sum_channels(sets_, centres, /*of_gradient=*/false);
      moments.clear();
      for (int64_t set = 0; set < sets_.channels; ++set) {
        moments.push_back({centres[set], {sums.plain[set], sums.product[set]}, set_size()});
        centres[set] = static_cast<T>(moments.back().mean());
      }
    }
    return moments;
  }

  // Vectors run along the length, or along the channels where those are innermost.
  ColumnSums sum_channels(Layout layout, const std::vector<T>& centres, bool of_gradient) const {
    const int64_t channels = layout.channels;
    ColumnSums sums(channels);
    if (layout.length == 1) {
      const int64_t width = layout.joined_width();
      std::vector<T> repeated;
      while (std::ssize(repeated) < width)
        repeated.insert(repeated.end(), centres.begin(), centres.end());
      const auto sum_rows = [&](int64_t begin, int64_t end) {
        ColumnSums own(of_gradient ? 0 : width);
        GradientColumns<T> grads(of_gradient ? width : 0);
        for (int64_t at = begin * channels; at < end * channels; at += width, grads.end_row()) {
          arrays_.read(at, std::min(width, end * channels - at), [&](const Run& run) {
            const int64_t c = run.first;
            of_gradient ? rows_.add_gradient_to_columns(grads.plain() + c, grads.product() + c,
                                                        run.x, run.g, &repeated[c], 0, 1, run.count)
                        : rows_.add_to_columns(&own.plain[c], &own.product[c], run.x, &repeated[c],
                                               run.count);
          });
        }
        return of_gradient ? grads.finish() : std::move(own);
      };
      sums += sum_of_parts(layout.batch, rows_in_a_part(layout.batch, channels), sum_rows);
      return sums;
    }

    // A channel's examples are summed in a few parts, so that there is work for many threads.
    const int64_t parts = std::clamp<int64_t>(256 / std::max<int64_t>(channels, 1), 1,
                                              std::max<int64_t>(layout.batch, 1));
    ColumnSums of_parts(parts * channels);
    const int64_t grain = grain_for(layout.batch / parts * layout.length);
    parallel_for(0, parts * channels, grain, [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) {
        const int64_t part = task / channels;
        const int64_t channel = task % channels;
        CentredSums total;
        for (int64_t example = layout.batch * part / parts;
             example < layout.batch * (part + 1) / parts; ++example) {
          const int64_t at = (example * channels + channel) * layout.length;
          total = total + sum_row(at, layout.length, centres[channel]);
        }
        of_parts.plain[task] = total.plain;
        of_parts.product[task] = total.product;
      }
    });
    sums += of_parts;
    return sums;
  }

  // With `of_gradient`, the gradient stands in for the input, and is all that the maps see.
  void map_channels(const std::vector<Affine<T>>& maps, bool of_gradient) const {
    const int64_t channels = channels_.channels;
    const int64_t length = channels_.length;
    if (length > 1) {
      const int64_t rows = channels_.batch * channels;
      return parallel_for(0, rows, grain_for(length), [&](int64_t begin, int64_t end) {
        for (int64_t row = begin, at = begin * length; row < end; ++row, at += length) {
          arrays_.map(at, length, [&](const Run& run) {
            rows_.map_row(run.out, of_gradient ? run.g : run.x, of_gradient ? nullptr : run.g,
                          maps[row % channels], run.count);
          });
        }
      });
    }
    Affine<std::vector<T>> parts;
    const int64_t width = channels_.joined_width();
    for (int64_t i = 0; i < width; ++i) {
      const Affine<T>& map = maps[i % channels];
      parts.centre.push_back(map.centre);
      parts.x_scale.push_back(map.x_scale);
      parts.g_scale.push_back(map.g_scale);
      parts.shift.push_back(map.shift);
    }
    parallel_for(0, channels_.batch, grain_for(channels), [&](int64_t begin, int64_t end) {
      for (int64_t at = begin * channels; at < end * channels; at += width) {
        arrays_.map(at, std::min(width, end * channels - at), [&](const Run& run) {
          const int64_t c = run.first;
          rows_.map_columns(
              run.out, of_gradient ? run.g : run.x, of_gradient ? nullptr : run.g,
              {&parts.centre[c], &parts.x_scale[c], &parts.g_scale[c], &parts.shift[c]}, run.count);
        });
      }
    });
  }

  C10_ALWAYS_INLINE Moments measure_row(int64_t at, int64_t count) const {
    if (kind_ == Normalization::Rms) return {0, {0, sum_row(at, count, 0).product}, count};
    T centre = arrays_.input(at);
    Moments moments(centre, sum_row(at, count, centre), count);
    for (int pass = 1; pass < kPasses; ++pass) {
      centre = static_cast<T>(moments.mean());
      moments = {centre, sum_row(at, count, centre), count};
    }
    return moments;
  }

  // A layer's set is one row, which is finished while it is in the cache.
  void layer_forward(const NormForward& forward) const {
    const int64_t count = p_.channels;
    const NormParameter<T> bias(forward.bias, count);
    parallel_for(0, p_.batch, grain_for(2 * count), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        const Affine<T> map =
            normalizing_map(save(row, measure_row(row * count, count), count), 1, 0);
        arrays_.map(row * count, count, [&](const Run& run) {
          rows_.map_and_weigh(run.out, run.x, map, weight_.from(run.first), bias.from(run.first),
                              run.count);
        });
      }
    });
  }

  void layer_backward(const NormBackward& backward) const {
    const int64_t count = p_.channels;
    const bool has_parameters = backward.grad_weight || backward.grad_bias;
    const NormParameter<T> means(p_.mean, p_.batch);
    const NormParameter<T> rstds(p_.rstd, p_.batch);
    const auto do_rows = [&](int64_t begin, int64_t end) {
      GradientColumns<T> sums(has_parameters ? count : 0);
      std::vector<T> scratch(count);  // It holds h.
      for (int64_t row = begin; row < end; ++row, sums.end_row()) {
        const Statistics set{p_.mean ? *means.from(row) : 0, *rstds.from(row), 0};
        CentredSums row_sums;
        arrays_.read(row * count, count, [&](const Run& run) {
          T* spare = &scratch[run.first];
          if (has_parameters) {
            rows_.add_gradient_to_columns(sums.plain() + run.first, sums.product() + run.first,
                                          run.x, run.g, nullptr, set.mean, set.rstd, run.count);
          }
          if (backward.grad_input == nullptr) return;
          rows_.weigh(spare, run.g, weight_.from(run.first), nullptr, run.count);
          const CentredSums part = rows_.sum_row(run.x, spare, set.mean, run.count);
          row_sums = run.first == 0 ? part : row_sums + part;
        });
        if (backward.grad_input == nullptr) continue;
        if (kind_ == Normalization::Rms) row_sums.plain = 0;
        const Affine<T> map = gradient_map(set, row_sums, count, 1);
        arrays_.map(row * count, count, [&](const Run& run) {
          rows_.map_row(run.out, run.x, &scratch[run.first], map, run.count);
        });
      }
      return sums.finish();
    };
    const ColumnSums sums = sum_of_parts(p_.batch, rows_in_a_part(p_.batch, 4 * count), do_rows);
    if (has_parameters) store_parameter_gradients(backward, sums);
  }

  Normalization kind_;
  const NormProblem& p_;
  NormArrays<T, kTiled> arrays_;
  NormParameter<T> weight_;
  Layout channels_{p_.batch, p_.channels, p_.length};  // Each "channel" here has one map.
  Layout sets_ = channels_;                            // Each "channel" here has one mean.
  const simd::StatisticsRows<T>& rows_ = simd::statistics_rows<T>();
};

template <class Visit>
void with_normalizer(Normalization kind, const NormProblem& p, const void* grad, void* out,
                     const Visit& visit) {
  if (p.dtype == kFloat) return visit(Normalizer<float>(kind, p, grad, out));
  if (p.dtype == kDouble) return visit(Normalizer<double>(kind, p, grad, out));
  visit(Normalizer<float, /*kTiled=*/true>(kind, p, grad, out));
}

}  // namespace

void norm_kernel(Normalization kind, const NormProblem& problem, const NormForward& forward) {
  with_normalizer(kind, problem, nullptr, forward.output,
                  [&](const auto& normalizer) { normalizer.forward(forward); });
}

void norm_backward_kernel(Normalization kind, const NormProblem& problem,
                          const NormBackward& backward) {
  with_normalizer(kind, problem, backward.grad_output, backward.grad_input,
                  [&](const auto& normalizer) { normalizer.backward(backward); });
}

}  // namespace at::native::cpu
