/// \file
/// What the benchmarks share. They use libtorch's API and nothing else, so they build against both.
#pragma once

#include <benchmark/benchmark.h>
#include <torch/torch.h>

#include <functional>
#include <string>

namespace bench {

using torch::Tensor;

/// One call of a workload. Its result is summed once, so that the two libraries can be compared.
using Work = std::function<Tensor()>;

/// What a workload must do at the least, from which its limit on this machine is worked out.
struct Cost {
  double bytes = 0;
  double flops = 0;
};

/// Registers "group/name". `prepare` makes the operands, from a fixed seed, and is not timed.
void add(const std::string& name, std::function<Work()> prepare, Cost cost = {});

/// Registers a workload of two normal tensors with these sizes.
void add(const std::string& name, const std::vector<int64_t>& first,
         const std::vector<int64_t>& second, Tensor (*work)(const Tensor&, const Tensor&),
         Cost cost = {});

void add_operators();
void add_models();
void add_limits();

}  // namespace bench
