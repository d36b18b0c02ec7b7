#include <ATen/native/cpu/ReduceLoop.h>

namespace at::native::cpu {

using simd::Partial;

ReduceLoop::ReduceLoop(const impl::LoopPlan& plan, Conversion conversion, int64_t grain)
    : plan_(plan),
      input_(plan.operands.back()),
      conversion_(conversion),
      bytes_(static_cast<int64_t>(elementSize(conversion.computed))),
      grain_(grain) {
  // The reduced dimensions are those along which the output stands still.
  while (first_kept_ < plan.shape.size() && plan.operands[0].strides[first_kept_] == 0) {
    terms_ *= plan.shape[first_kept_++];
  }
  if (first_kept_ > 0) {
    run_length_ = plan.shape[0];
    term_stride_ = input_.strides[0];
  }
  if (first_kept_ < plan.shape.size()) {
    columns_ = plan.shape[first_kept_];
    column_stride_ = input_.strides[first_kept_];
  }

  // Choose the direction, and cut the results into groups.
  by_columns_ =
      columns_ > 1 && (run_length_ < 16 || (columns_ >= 8 && column_stride_ < term_stride_));
  group_ = by_columns_ ? divup(columns_, divup(columns_, simd::kMostColumns))
                       : std::clamp<int64_t>(grain / terms_, 1, std::min<int64_t>(columns_, 64));
  groups_ = plan.numel() / terms_ / columns_ * divup(columns_, group_);
  shares_terms_ = terms_ * group_ > grain && groups_ < 4 * get_num_threads() &&
                  groups_ % get_num_threads() != 0;
  has_few_rows_ =
      by_columns_ && terms_ == run_length_ && terms_ <= simd::kFewRows && !shares_terms_;
}

void ReduceLoop::for_each_group(function_ref<void(const Group&)> body) const {
  const int64_t across = divup(columns_, group_);
  const int64_t grain = shares_terms_ ? groups_ : 1 + grain_ / (terms_ * group_);
  parallel_for(0, groups_, grain, [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) {
      const int64_t column = index % across * group_;
      const int64_t first = index / across * columns_ + column;
      body({input_.data + plan_.offset_of(input_, first, first_kept_), first,
            std::min(group_, columns_ - column)});
    }
  });
}

void ReduceLoop::fold(Partial* totals, const Group& group, const Fold& how) const {
  if (shares_terms_) return fold_in_parallel(totals, group, how);
  fold_range(totals, group, how, 0, terms_);
}

void ReduceLoop::fold_rounded(void* values, const Group& group, const Fold& how) const {
  if (!has_few_rows_) {
    Partial totals[simd::kMostColumns];
    fold(totals, group, how);
    if (conversion_.computed == kFloat) {
      std::transform(totals, totals + group.count, static_cast<float*>(values), real_value);
    } else {
      std::transform(totals, totals + group.count, static_cast<double*>(values), real_value);
    }
    return;
  }
  if (reads_in_place(how, column_stride_))
    return how.kernel.few_rows(values, group.data, group.count, terms_, term_stride_);

  // A tile takes all the terms of as many results as fit.
  TileBuffer buffer;
  for (int64_t first = 0, width = 0; first < group.count; first += width) {
    width = std::min(kTileElements / terms_, group.count - first);
    load(buffer, group.data + first * column_stride_, {nullptr, first, width, terms_, true}, how);
    how.kernel.few_rows(static_cast<char*>(values) + first * bytes_, buffer.bytes, width, terms_,
                        width * bytes_);
  }
}

// Gathers the terms that start at `data`, and maps them.
void ReduceLoop::load(TileBuffer& buffer, const char* data, Terms terms, const Fold& how) const {
  char* const first = const_cast<char*>(data);
  load_tile(buffer,
            terms.by_columns ? Tile{first, column_stride_, term_stride_, terms.width, terms.length}
                             : Tile{first, term_stride_, column_stride_, terms.length, terms.width},
            conversion_);
  terms.data = buffer.bytes;
  if (how.map != nullptr) (*how.map)(terms);
}

// Folds the terms `[begin, end)` of each result.
void ReduceLoop::fold_range(Partial* totals, const Group& group, const Fold& how, int64_t begin,
                            int64_t end) const {
  std::fill_n(totals, group.count, how.kernel.identity);
  if (by_columns_) return fold_runs(totals, {group.data, 0, group.count}, how, begin, end);

  const bool is_one_run = end <= run_length_;
  const bool in_place = is_one_run && reads_in_place(how, term_stride_);
  if (is_one_run && !in_place && end - begin == terms_ && terms_ <= kTileElements)
    return fold_whole_rows(totals, group, how);
  for (int64_t i = 0; i < group.count; ++i) {
    char* row = group.data + i * column_stride_;
    if (in_place) {
      how.kernel.row(totals[i], row + begin * bytes_, end - begin, begin);
    } else {
      fold_runs(totals + i, {row, i, 1}, how, begin, end);
    }
  }
}

// Short rows share a tile, so that gathering and mapping are not begun anew for each.
void ReduceLoop::fold_whole_rows(Partial* totals, const Group& group, const Fold& how) const {
  TileBuffer buffer;
  for (int64_t first = 0, width = 0; first < group.count; first += width) {
    width = std::min(kTileElements / terms_, group.count - first);
    load(buffer, group.data + first * column_stride_, {nullptr, first, width, terms_, false}, how);
    for (int64_t i = 0; i < width; ++i)
      how.kernel.row(totals[first + i], buffer.bytes + i * terms_ * bytes_, terms_, 0);
  }
}

// The general case: one result, or several as columns, run by run along the first dimension.
// `part.first` counts from the start of the group.
void ReduceLoop::fold_runs(Partial* totals, const Group& part, const Fold& how, int64_t begin,
                           int64_t end) const {
  const bool has_columns = part.count > 1;
  const bool in_place = reads_in_place(how, has_columns ? column_stride_ : term_stride_);
  TileBuffer buffer;
  while (begin < end) {
    int64_t length = std::min(end - begin, run_length_ - begin % run_length_);
    const char* terms = part.data + plan_.offset_of(input_, begin, 0);
    int64_t stride = term_stride_;
    if (!in_place) {
      length = std::min(length, kTileElements / part.count);
      load(buffer, terms, {nullptr, part.first, part.count, length, has_columns}, how);
      terms = buffer.bytes;
      stride = part.count * bytes_;
    }
    if (has_columns) {
      how.kernel.columns(totals, terms, part.count, length, stride, begin);
    } else {
      how.kernel.row(totals[0], terms, length, begin);
    }
    begin += length;
  }
}

// With fewer results than threads, each thread takes a part of the terms.
void ReduceLoop::fold_in_parallel(Partial* totals, const Group& group, const Fold& how) const {
  const int64_t count = group.count;
  const int64_t parts = get_num_threads();
  const int64_t length = divup(terms_, parts);
  std::vector<Partial> partials(static_cast<size_t>(parts * count));
  parallel_for(0, parts, 1, [&](int64_t begin, int64_t end) {
    Partial own[simd::kMostColumns];  // Threads would fight over the cache lines of a shared array.
    for (int64_t part = begin; part < end; ++part) {
      fold_range(own, group, how, part * length, std::min(terms_, (part + 1) * length));
      std::copy_n(own, count, &partials[part * count]);
    }
  });
  std::fill_n(totals, count, how.kernel.identity);
  for (int64_t i = 0; i < parts * count; ++i) how.kernel.merge(totals[i % count], partials[i]);
}

}  // namespace at::native::cpu
