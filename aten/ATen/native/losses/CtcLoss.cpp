// Connectionist temporal classification: a loss over every way to align a target with the frames.
//
// A path goes through the target's labels with a blank before, between and after them. At each
// frame it stays, moves on, or skips a blank that lies between two different labels.
#include <ATen/native/losses/Losses.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/losses_native.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/rearrange.h>

#include <cmath>

namespace at::native {
namespace {

// Stands for the logarithm of 0, whose gradients would be NaN.
constexpr double kImpossible = -1e30;

std::vector<int64_t> as_numbers(const Tensor& tensor, const char* name) {
  TORCH_CHECK(isIntegralType(tensor.scalar_type(), /*includeBool=*/false), "`", name,
              "` should hold integers, not ", tensor.scalar_type());
  const Tensor longs = tensor.to(kCPU, kLong).contiguous();
  return {longs.data_ptr<int64_t>(), longs.data_ptr<int64_t>() + longs.numel()};
}

Tensor as_tensor(IntArrayRef numbers, Device device) {
  const Tensor result = detail::empty(std::ssize(numbers), kLong, kCPU);
  std::copy(numbers.begin(), numbers.end(), result.data_ptr<int64_t>());
  return result.to(device);
}

// The class of each state of each example. The targets are padded rows, or follow one another.
Tensor states_of(const Tensor& targets, IntArrayRef lengths, int64_t blank, Device device) {
  const int64_t batch = std::ssize(lengths);
  TORCH_CHECK(targets.dim() == 1 || (targets.dim() == 2 && targets.size(0) == batch),
              "the targets should be a vector, or have a row for each of ", batch,
              " examples, but their sizes are ", targets.sizes());
  const std::vector<int64_t> labels =
      as_numbers(targets.numel() > 0 ? targets : targets.to(kLong), "targets");
  int64_t total = 0;
  for (const int64_t length : lengths) {
    TORCH_CHECK(length >= 0 && length <= targets.size(-1), "targets with sizes ", targets.sizes(),
                " have none of length ", length);
    total += length;
  }
  TORCH_CHECK(targets.dim() == 2 || total == targets.numel(), "the lengths add up to ", total,
              ", but there are ", targets.numel(), " labels");

  const int64_t width = 2 * *std::max_element(lengths.begin(), lengths.end()) + 1;
  std::vector<int64_t> states(batch * width, blank);
  for (int64_t example = 0, start = 0; example < batch; ++example) {
    for (int64_t i = 0; i < lengths[example]; ++i)
      states[example * width + 2 * i + 1] = labels[start + i];
    start += targets.dim() == 2 ? targets.size(1) : lengths[example];
  }
  return as_tensor(states, device).view({batch, width});
}

// The log-probability of all the paths that end in each state, after the frames that count.
Tensor follow_paths(const Tensor& log_probs, const Tensor& states, const Tensor& counts) {
  const auto moved_on = [](const Tensor& t, int64_t steps, const Scalar& filler) {
    return at::constant_pad_nd(t, {steps, 0}, filler).narrow(1, 0, t.size(1));
  };
  const Tensor cannot_skip = states == moved_on(states, 2, -1);
  const std::vector<Tensor> frames = log_probs.gather(2, states.expand({log_probs.size(0), -1, -1}))
                                         .clamp_min(kImpossible)
                                         .unbind();
  Tensor paths = log_probs.new_full(states.sizes(), kImpossible);
  paths.select(1, 0).zero_();
  for (int64_t t = 0; t < std::ssize(frames); ++t) {
    const Tensor skipped = moved_on(paths, 2, kImpossible).masked_fill(cannot_skip, kImpossible);
    const Tensor arrived =
        at::stack({paths, moved_on(paths, 1, kImpossible), skipped}).logsumexp(0);
    paths = at::where(counts[t], arrived + frames[t], paths);
  }
  return paths;
}

}  // namespace

Tensor ctc_loss(const Tensor& log_probs, const Tensor& targets, IntArrayRef input_lengths,
                IntArrayRef target_lengths, int64_t blank, int64_t reduction, bool zero_infinity) {
  TORCH_CHECK((log_probs.dim() == 2 || log_probs.dim() == 3) && log_probs.numel() > 0,
              "`log_probs` should be [frames, batch, classes] or [frames, classes], and not empty, "
              "but its sizes are ",
              log_probs.sizes());
  check_domain(Domain::Reals, log_probs.scalar_type());
  const Tensor all = in_full_precision(log_probs.dim() == 2 ? log_probs.unsqueeze(1) : log_probs);
  TORCH_CHECK(blank >= 0 && blank < all.size(2), "the blank ", blank, " is not one of the ",
              all.size(2), " classes");
  TORCH_CHECK(std::ssize(input_lengths) == all.size(1) && std::ssize(target_lengths) == all.size(1),
              "there are ", all.size(1), " examples, but the lengths are ", input_lengths, " and ",
              target_lengths);
  for (const int64_t length : input_lengths) {
    TORCH_CHECK(length >= 0 && length <= all.size(0), "an input's length should be from 0 to ",
                all.size(0), ", not ", length);
  }

  const Tensor states = states_of(targets, target_lengths, blank, all.device());
  const Tensor counts = at::arange(all.size(0), states.options()).view({-1, 1, 1}) <
                        as_tensor(input_lengths, all.device()).unsqueeze(1);
  const Tensor counted = at::where(counts, all, kImpossible);

  // A whole path ends on the last label or on the blank after it.
  const Tensor lengths = as_tensor(target_lengths, all.device());
  const Tensor paths =
      at::constant_pad_nd(follow_paths(counted, states, counts), {1, 0}, kImpossible);
  Tensor losses = -paths.gather(1, at::stack({2 * lengths, 2 * lengths + 1}, 1)).logsumexp(1);

  // PyTorch's gradient also has the probabilities themselves, which log_softmax's then removes.
  if (losses.requires_grad()) {
    const Tensor mass = counted.exp().sum({0, 2});
    losses = losses + (mass - mass.detach()).nan_to_num();
  }
  losses = losses.masked_fill(losses > -kImpossible / 2, zero_infinity ? 0 : HUGE_VAL);
  if (reduction == Reduction::Mean) losses = losses / lengths.clamp_min(1);
  return as_dtype(reduced_loss(log_probs.dim() == 2 ? losses.squeeze(0) : losses, reduction),
                  log_probs.scalar_type());
}

Tensor ctc_loss(const Tensor& log_probs, const Tensor& targets, const Tensor& input_lengths,
                const Tensor& target_lengths, int64_t blank, int64_t reduction,
                bool zero_infinity) {
  return native::ctc_loss(log_probs, targets, as_numbers(input_lengths, "input_lengths"),
                          as_numbers(target_lengths, "target_lengths"), blank, reduction,
                          zero_infinity);
}

}  // namespace at::native
