/// \file
/// What the stubs that only a GPU serves ask for, done on the host. Each is called as a stub is.
#pragma once

#include <ATen/native/stubs/Direct.h>
#include <ATen/native/stubs/Sample.h>

namespace fake {

void join(c10::Device host, const std::vector<at::impl::LoopPlan>& plans);
void range(c10::Device host, const at::native::RangeProblem& p);
void sample(c10::Device host, at::native::Sampler kind, const at::native::SampleProblem& p);

}  // namespace fake
