/// \file
/// The CPU's kernels for stubs/Statistics.h, stubs/Scan.h and stubs/Distance.h.
#pragma once

#include <ATen/native/stubs/Distance.h>
#include <ATen/native/stubs/Scan.h>
#include <ATen/native/stubs/Statistics.h>

namespace at::native::cpu {

void vector_norm_kernel(double order, const impl::LoopPlan& plan);
void logsumexp_kernel(const impl::LoopPlan& plan);
void moments_kernel(const MomentsProblem& problem);
void scan_kernel(Scan scan, const ScanProblem& problem);
void distance_kernel(const PointPairs& pairs, void* distances);
void distance_backward_kernel(const PointPairs& pairs, const DistanceBackward& arrays);

}  // namespace at::native::cpu
