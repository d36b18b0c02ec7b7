/// \file
/// Lets a data set hand over a stacked batch without making its items one by one.
///
/// Note [Stacking by gathering]
/// `set.map(Stack<>())` makes a view for each item and then stacks them, which for small items
/// costs more than the copying. If item `i` is row `i` of a tensor, one `index_select` gives the
/// same batch. A data set offers that by specialising Gather. A specialisation matches one type
/// exactly, so a user's subclass, whose get() may do anything, is always read item by item.
#pragma once

#include <torch/data/example.h>

#include <optional>

namespace torch::data::detail {

/// A specialisation has `static std::optional<ExampleType> batch(const Dataset&, indices)`: what
/// Stack would make of those items, or nothing if it is not sure.
template <class Dataset>
struct Gather {};

template <class Dataset>
concept Gatherable = requires { &Gather<Dataset>::batch; };

/// Those rows of `tensor`. It gives nothing if one is out of range, or if stacking the rows would
/// give other strides or another history.
std::optional<Tensor> gather_rows(const Tensor& tensor, ArrayRef<size_t> indices);

/// Whether `Transform` is a Stack itself.
template <class Transform>
inline constexpr bool kStacks = false;

}  // namespace torch::data::detail
