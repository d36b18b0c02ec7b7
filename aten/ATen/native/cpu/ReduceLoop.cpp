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

  // What decides the order of the arithmetic comes from the shape alone: the direction, and the
  // parts. A part of many columns ends by merging each of them, and so must be long.
  const bool has_short_runs = run_length_ < 16 || (run_length_ <= 32 && columns_ >= 64);
  const bool lies_by_columns =
      column_stride_ < term_stride_ && (columns_ >= 8 || run_length_ >= 1024);
  by_columns_ = columns_ > 1 && (has_short_runs || lies_by_columns);
  const int64_t part = by_columns_ ? std::max<int64_t>(1024, grain / columns_) : grain;
  parts_ = std::clamp<int64_t>(terms_ / part, 1, 256);
  has_few_rows_ = by_columns_ && terms_ == run_length_ && terms_ <= simd::kFewRows;
  const int64_t widest = divup(columns_, divup(columns_, simd::kMostColumns));
  tile_rows_ = kTileElements / std::min<int64_t>(widest, 256);

  // Cut the results into groups, which are narrowed until each thread has one.
  const int64_t threads = plan.numel() > grain ? get_num_threads() : 1;
  const int64_t planes = plan.numel() / terms_ / columns_;
  const int64_t share = divup(columns_, divup(threads, planes));
  if (!by_columns_) {
    group_ = std::clamp<int64_t>(grain / terms_, 1, std::min<int64_t>(columns_, 64));
  } else if (columns_ < 32 || parts_ >= threads) {
    group_ = widest;
  } else {
    group_ = std::min(widest, divup(share, 16) * 16);
  }
  groups_ = planes * divup(columns_, group_);
  // Each way takes as long as its busiest thread does. Sharing terms wakes them for every group.
  shares_terms_ = groups_ * (8 * divup(parts_, threads) + 1) < 8 * divup(groups_, threads) * parts_;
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
  if (parts_ > 1) return fold_in_parts(totals, group, how);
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
  if (const simd::ReduceKernel* kernel = kernel_in_place(how, column_stride_))
    return kernel->few_rows(values, group.data, group.count, terms_, term_stride_);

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
  const simd::ReduceKernel* in_place = is_one_run ? kernel_in_place(how, term_stride_) : nullptr;
  if (is_one_run && in_place == nullptr && end - begin == terms_ && terms_ <= kTileElements)
    return fold_whole_rows(totals, group, how);
  for (int64_t i = 0; i < group.count; ++i) {
    char* row = group.data + i * column_stride_;
    if (in_place != nullptr) {
      in_place->row(totals[i], row + begin * term_stride_, end - begin, begin);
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
  const simd::ReduceKernel* in_place =
      kernel_in_place(how, by_columns_ ? column_stride_ : term_stride_);
  TileBuffer buffer;
  for (int64_t length = 0; begin < end; begin += length) {
    length = std::min(end - begin, run_length_ - begin % run_length_);
    const char* terms = part.data + plan_.offset_of(input_, begin, 0);
    if (in_place != nullptr) {
      by_columns_ ? in_place->columns(totals, terms, part.count, length, term_stride_, begin)
                  : in_place->row(totals[0], terms, length, begin);
      continue;
    }
    length = std::min(length, by_columns_ ? tile_rows_ : kTileElements);
    for (int64_t first = 0, width = 0; first < part.count; first += width) {
      width = std::min(kTileElements / length, part.count - first);
      load(buffer, terms + first * column_stride_,
           {nullptr, part.first + first, width, length, by_columns_}, how);
      by_columns_
          ? how.kernel.columns(totals + first, buffer.bytes, width, length, width * bytes_, begin)
          : how.kernel.row(totals[0], buffer.bytes, length, begin);
    }
  }
}

// The parts are merged in order, whether threads have shared them or this one folds them all.
void ReduceLoop::fold_in_parts(Partial* totals, const Group& group, const Fold& how) const {
  const int64_t count = group.count;
  const int64_t length = divup(divup(terms_, parts_), 64) * 64;  // Parts start on whole vectors.
  const int64_t parts = divup(terms_, length);
  std::vector<Partial> shared(static_cast<size_t>(shares_terms_ ? parts * count : 0));
  std::fill_n(totals, count, how.kernel.identity);
  const auto merge = [&](const Partial* later) {
    for (int64_t i = 0; i < count; ++i) how.kernel.merge(totals[i], later[i]);
  };
  parallel_for(0, parts, shares_terms_ ? 1 : parts, [&](int64_t begin, int64_t end) {
    Partial own[simd::kMostColumns];  // Threads would fight over the cache lines of a shared array.
    for (int64_t part = begin; part < end; ++part) {
      fold_range(own, group, how, part * length, std::min(terms_, (part + 1) * length));
      shares_terms_ ? void(std::copy_n(own, count, &shared[part * count])) : merge(own);
    }
  });
  for (size_t at = 0; at < shared.size(); at += count) merge(&shared[at]);
}

}  // namespace at::native::cpu
