// The optimizers' steps, and loss scaling. One launch serves a whole list of parameters, and reads
// from the device's memory whatever the host would have to wait for.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/functors/Update.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Lists.cuh>

namespace at::native::cuda {
namespace {

constexpr int kUpdateChunk = 4096;
constexpr int kUnscaleChunk = 8192;

static_assert(sizeof(UpdateBatch) + sizeof(BlockRuns) <= 4096);

template <class Rule, class S, int kCount>
__device__ void update_pack(const Rule& rule, const UpdateArrays& arrays, int64_t index) {
  Values<Real<S>, kCount> x = load_reals<S, kCount>(arrays.parameter, index);
  const Values<Real<S>, kCount> grad = load_reals<S, kCount>(arrays.grad, index);
  Values<Real<S>, kCount> states[kMostUpdateStates];
  for (int s = 0; s < Rule::kStates; ++s)
    states[s] = load_reals<S, kCount>(arrays.states[s], index);
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    Real<S> state[kMostUpdateStates] = {};
    for (int s = 0; s < Rule::kStates; ++s) state[s] = states[s].at[i];
    x.at[i] = rule(x.at[i], grad.at[i], state);
    for (int s = 0; s < Rule::kStates; ++s) states[s].at[i] = state[s];
  }
  store_reals<S>(arrays.parameter, index, x);
  for (int s = 0; s < Rule::kStates; ++s) store_reals<S>(arrays.states[s], index, states[s]);
}

// How many blocks a multiprocessor must hold. Four leave a thread 64 registers, which doubles and
// a third state would overflow.
template <class Rule, class S>
constexpr int kUpdateBlocks = sizeof(S) == 8 || Rule::kStates == 3 ? 2 : 4;

template <class Rule, class S>
__global__ void __launch_bounds__(kBlockSize, (kUpdateBlocks<Rule, S>))
    update_kernel(const __grid_constant__ UpdateBatch batch,
                  const __grid_constant__ BlockRuns runs) {
  // A step loads up to five packs at once, so those of 16-bit reals stay at 8 bytes.
  constexpr int kCount = 16 / sizeof(Real<S>);
  if (batch.found_inf != nullptr && *batch.found_inf != 0) return;
  for (const int64_t block : block_indices(runs.blocks())) {
    const int owner = runs.owner_of(static_cast<uint32_t>(block));
    const UpdateArrays& arrays = batch.arrays[owner];

    // The corrections for the count of steps take powers in double, so only one thread finds them.
    __shared__ functors::UpdateRule<Real<S>> numbers;
    if (threadIdx.x == 0)
      numbers = functors::UpdateRule<Real<S>>(functors::settings_for(batch, arrays));
    __syncthreads();
    const Rule rule{numbers};
    __syncthreads();

    bool has_packs = is_aligned<S, kCount>(arrays.parameter) && is_aligned<S, kCount>(arrays.grad);
    for (int s = 0; s < Rule::kStates; ++s) has_packs &= is_aligned<S, kCount>(arrays.states[s]);
    for_each_pack<kUpdateChunk, kCount>(
        arrays.count, block - runs.firsts[owner], has_packs,
        [&]<int kSize>(int64_t index) { update_pack<Rule, S, kSize>(rule, arrays, index); });
  }
}

template <template <class> class Rule, class S>
void launch_update(const char* name, const UpdateBatch& batch) {
  const BlockRuns runs = runs_for(batch.arrays, batch.length, kUpdateChunk);
  launch_blocks(name, update_kernel<Rule<Real<S>>, S>, runs.blocks(), batch, runs);
}

template <class S>
__global__ void __launch_bounds__(kBlockSize)
    unscale_kernel(const __grid_constant__ UnscaleProblem p,
                   const __grid_constant__ BlockRuns runs) {
  constexpr int kCount = 16 / sizeof(S);
  const float factor = *p.inverse_scale;
  bool all_finite = true;
  for (const int64_t block : block_indices(runs.blocks())) {
    const int owner = runs.owner_of(static_cast<uint32_t>(block));
    const ArrayList::Array& grads = p.grads.at[owner];
    const auto unscale_pack = [&]<int kSize>(int64_t index) {
      Values<Real<S>, kSize> values = load_reals<S, kSize>(grads.data, index);
      for (Real<S>& grad : values.at) {
        all_finite &= std::isfinite(grad);
        grad *= factor;
      }
      store_reals<S>(grads.data, index, values);
    };
    for_each_pack<kUnscaleChunk, kCount>(grads.count, block - runs.firsts[owner],
                                         is_aligned<S, kCount>(grads.data), unscale_pack);
  }
  if (!all_finite) *p.found_inf = 1;  // Threads that race here write the same.
}

__global__ void loss_scale_kernel(LossScaleProblem p) {
  if (threadIdx.x == 0) functors::update_loss_scale(p);
}

}  // namespace

void update(Update rule, const UpdateBatch& batch) {
  visit_among<float, double, Half, BFloat16>(batch.dtype, [&]<class S>() {
    switch (rule) {
#define AT_UPDATE_ROW(Name) \
  case Update::Name: return launch_update<functors::Name, S>(#Name, batch);
      AT_FORALL_UPDATES(AT_UPDATE_ROW)
#undef AT_UPDATE_ROW
    }
  });
}

void unscale(const UnscaleProblem& p) {
  const BlockRuns runs = runs_for(p.grads.at, p.grads.length, kUnscaleChunk);
  visit_among<float, double, Half, BFloat16>(p.grads.dtype, [&]<class S>() {
    launch_blocks("unscale", unscale_kernel<S>, runs.blocks(), p, runs);
  });
}

void loss_scale(const LossScaleProblem& p) { launch_blocks("loss scale", loss_scale_kernel, 1, p); }

}  // namespace at::native::cuda
