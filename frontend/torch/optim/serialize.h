/// \file
/// Saves and loads an optimizer, given the class of its state.
///
/// A file cannot name a parameter by its address, so it numbers them in the order of the groups.
#pragma once

#include <torch/optim/optimizer.h>

namespace torch::optim {
namespace impl {

using MakeState = std::unique_ptr<OptimizerParamState> (*)();

template <class State>
std::unique_ptr<OptimizerParamState> make_state() {
  return std::make_unique<State>();
}

void save(torch::serialize::OutputArchive& archive, const Optimizer& optimizer);
/// `make` is null for an optimizer that keeps no state.
void load(torch::serialize::InputArchive& archive, Optimizer& optimizer, MakeState make);

}  // namespace impl

/// What an optimizer of your own calls from `save`.
template <class State, class Options>
void serialize(torch::serialize::OutputArchive& archive, const Optimizer& optimizer) {
  impl::save(archive, optimizer);
}

/// What it calls from `load`.
template <class State, class Options>
void serialize(torch::serialize::InputArchive& archive, Optimizer& optimizer) {
  impl::load(archive, optimizer, impl::make_state<State>);
}

}  // namespace torch::optim
