// Scatters of 16-bit reals, a line at a time. See Note [Scatters round once].
//
// Each thread keeps a Float for every element of one line, and those stay in its cache. Where a
// line has few updates, only the elements that they pick are widened and rounded.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/ConvertRun.h>
#include <ATen/native/cpu/ScatterKernel.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/Tile.h>

namespace at::native::cpu {
namespace {

constexpr int64_t kLongestLine = int64_t{1} << 16;
constexpr int64_t kRun = 1024;

class LineScatter {
 public:
  LineScatter(Indexed access, const impl::LoopPlan& plan, PickedDim line, float alpha)
      : multiplies_(access == Indexed::Multiply), alpha_(alpha), plan_(plan), line_(line) {}

  bool is_sparse() const { return count_ <= kRun && line_.size > 16 * count_; }
  bool is_dense() const { return line_.byte_stride == sizeof(uint16_t); }

  void run(int64_t begin, int64_t end) const {
    const Scratch<float> totals(line_.size);
    for (int64_t row = begin; row < end; ++row) {
      const Triple<char*> at = start_of(plan_, row, 1);
      is_sparse() ? update_picked(at, totals.data()) : update_all(at, totals.data());
    }
  }

 private:
  void update_all(Triple<char*> at, float* totals) const {
    convert_run(totals, kFloat, at.to, dtype_, line_.size);
    for (int64_t first = 0; first < count_; first += kRun)
      combine(advanced(at, steps_, first), std::min(kRun, count_ - first), totals);
    convert_run(at.to, dtype_, totals, kFloat, line_.size);
  }

  // An element that is picked twice is widened twice, and later gets the same total twice.
  void update_picked(Triple<char*> at, float* totals) const {
    int64_t places[kRun];
    uint16_t narrow[kRun];
    float wide[kRun];
    const auto element = [&](int64_t i) { return at.to + places[i] * line_.byte_stride; };
    for (int64_t i = 0; i < count_; ++i) {
      places[i] = picker_.offset(at.index + i * steps_.index);
      std::memcpy(&narrow[i], element(i), sizeof(uint16_t));
    }
    convert_run(wide, kFloat, narrow, dtype_, count_);
    for (int64_t i = 0; i < count_; ++i) totals[places[i]] = wide[i];
    combine(at, count_, totals);
    for (int64_t i = 0; i < count_; ++i) wide[i] = totals[places[i]];
    convert_run(narrow, dtype_, wide, kFloat, count_);
    for (int64_t i = 0; i < count_; ++i) std::memcpy(element(i), &narrow[i], sizeof(uint16_t));
  }

  void combine(Triple<char*> at, int64_t count, float* totals) const {
    TileBuffer buffer;
    load_tile(buffer, {at.from, steps_.from, 0, count, 1}, {dtype_, dtype_, kFloat});
    const auto* values = reinterpret_cast<const float*>(buffer.bytes);
    const auto [picker, step, alpha, multiplies] =
        std::tuple(picker_, steps_.index, alpha_, multiplies_);
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i, at.index += step) {
      float& total = totals[picker.offset(at.index)];
      total = multiplies ? total * values[i] : total + alpha * values[i];
    }
  }

  bool multiplies_;
  float alpha_;
  const impl::LoopPlan& plan_;
  PickedDim line_;
  PickedDim in_elements_{
      {line_.dim, line_.size, 1, line_.allows_negative, line_.raises_index_error}, 0};
  Picker picker_{plan_, in_elements_};
  ScalarType dtype_ = plan_.operands[0].dtype;
  int64_t count_ = plan_.shape[0];
  Triple<int64_t> steps_ = steps_along(plan_, 0);
};

}  // namespace

bool scatter_by_lines(Indexed access, const impl::LoopPlan& given, const Picker& picker,
                      const Scalar& alpha) {
  const DimVector& strides = given.operands[0].strides;
  const PickedDim line = picker.dims()[0];
  if (picker.dims().size() > 1 || std::ranges::count(strides, 0) != 1 || updates_rows(given) ||
      line.size > kLongestLine || line.byte_stride == 0)
    return false;

  // The dimension along which the updates share a line goes first.
  const auto along = std::ranges::find(strides, 0) - strides.begin();
  impl::LoopPlan plan = given;
  std::swap(plan.shape[0], plan.shape[along]);
  for (impl::LoopOperand& operand : plan.operands)
    std::swap(operand.strides[0], operand.strides[along]);
  const LineScatter scatter(access, plan, line, alpha.to_unchecked<float>());
  if (!scatter.is_sparse() && !scatter.is_dense()) return false;
  parallel_for(0, plan.numel() / plan.shape[0], 1 + internal::GRAIN_SIZE / 8 / plan.shape[0],
               [&](int64_t begin, int64_t end) { scatter.run(begin, end); });
  return true;
}

}  // namespace at::native::cpu
