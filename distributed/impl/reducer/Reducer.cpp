#include <ATen/FromBlob.h>
#include <autograd/AccumulateGrad.h>
#include <autograd/Callbacks.h>
#include <autograd/Engine.h>
#include <autograd/Hooks.h>
#include <c10/core/GradMode.h>
#include <c10/trace/Layers.h>
#include <c10/trace/Recorder.h>
#include <distributed/impl/reducer/Bucket.h>
#include <distributed/impl/reducer/Reducer.h>
#include <distributed/impl/reducer/Sparse.h>

#include <algorithm>
#include <numeric>

namespace c10d::impl {
namespace {

using at::Tensor;
namespace autograd = torch::autograd::impl;
namespace trace = c10::impl::trace;

class BucketReducer final : public Reducer, public std::enable_shared_from_this<BucketReducer> {
 public:
  BucketReducer(c10::intrusive_ptr<Backend> group, ReducerOptions options)
      : group_(std::move(group)),
        options_(std::move(options)),
        slots_(options_.parameters.size()),
        is_used_anywhere_(slots_.size(), true),
        divisor_(group_->getSize()) {
    // Backward meets parameters roughly from the last to the first. If every pass gives them all a
    // gradient, the first pass can go in one bucket and show the true order.
    Members all(slots_.size());
    std::iota(all.begin(), all.end(), 0);
    if (learns_order()) {
      make_buckets(assign(all, {INT64_MAX}));
    } else {
      std::vector<Members> assigned = assign(all, options_.bucket_caps);
      std::ranges::reverse(assigned);
      make_buckets(std::move(assigned));
    }
  }

  ~BucketReducer() override {
    for (const Slot& slot : slots_) {
      if (!slot.accumulator) continue;
      std::erase_if(slot.accumulator->mutable_hooks().after, [&](const auto& hook) {
        const auto* ours = hook.template target<autograd::AfterNode>();
        return ours != nullptr && ours->owner == this;
      });
    }
  }

  // A leaf holds its accumulator weakly. Owning it makes every later graph end in the same node.
  void add_hooks() {
    for (size_t number = 0; number < slots_.size(); ++number) {
      auto& node = slots_[number].accumulator;
      node = autograd::gradient_edge(options_.parameters[number]).function;
      TORCH_CHECK(node, "the parameter ", options_.names[number], " requires no gradient");
      const auto hook = [weak = weak_from_this(), number] {
        if (const auto self = weak.lock()) self->gradient_arrived(number);
      };
      node->mutable_hooks().after.emplace_back(autograd::AfterNode{hook, this});
    }
  }

  void prepare_for_forward() override {
    // A checkpoint runs forward again inside backward.
    if (!is_reducing_ || autograd::is_in_backward()) return;
    if (is_end_awaited_) {
      forget_pass();
      AT_ERROR("DistributedDataParallel: the last backward pass on rank ", group_->getRank(),
               " ended with an error, so the ranks' gradients were not averaged");
    }
    std::string names;
    size_t count = 0;
    for (size_t number = 0; number < slots_.size(); ++number) {
      if (!slots_[number].is_ready && ++count <= kNamesShown)
        names += (count > 1 ? ", " : "") + options_.names[number];
    }
    forget_pass();
    AT_ERROR("DistributedDataParallel: the last backward pass on rank ", group_->getRank(),
             " gave no gradient to ", names,
             count > kNamesShown ? c10::str(" and ", count - kNamesShown, " more") : "",
             ", so the ranks' gradients were not averaged. If the loss need not depend on every "
             "parameter, pass find_unused_parameters=True");
  }

  void prepare_for_backward() override {
    for (size_t number = 0; number < slots_.size(); ++number) {
      const Tensor& parameter = options_.parameters[number];
      TORCH_CHECK(!parameter.requires_grad() ||
                      autograd::gradient_edge(parameter).function == slots_[number].accumulator,
                  "DistributedDataParallel: the parameter ", options_.names[number],
                  " has changed its dtype, device or sizes since the model was wrapped, so its "
                  "gradient would not be averaged; convert the model first, and then wrap it");
    }
    is_armed_ = true;
  }

  void set_divisor(int64_t divisor) override { divisor_ = divisor; }
  void set_comm_hook(CommHook hook) override { hook_ = std::move(hook); }

  void shadow_backward() override {
    const c10::AutoGradMode no_grad(false);
    while (next_bucket_ < buckets_.size()) {
      // The gradients that this rank still has may be views of its buckets.
      Bucket zeros(options_.parameters, buckets_[next_bucket_].contents.members(), false);
      zeros.buffer().zero_();
      launch(zeros);
    }
    finish(/*is_shadow=*/true);
  }

 private:
  static constexpr size_t kNamesShown = 8;

  struct Slot {
    c10::intrusive_ptr<torch::autograd::Node> accumulator;
    size_t bucket = 0;
    size_t place = 0;
    int arrivals = 0;  // In this pass. Reentrant checkpoints can make it more than one.
    int expected = 1;
    bool is_ready = false;
    bool is_used = false;  // Since the last average, so passes under no_sync count.
  };

  struct Pending {
    Bucket contents;
    size_t missing;  // How many of its members are not ready.
    BucketResult result = {};
  };

  bool learns_order() const { return options_.static_graph || !options_.find_unused_parameters; }
  bool allows_unused() const { return options_.static_graph || options_.find_unused_parameters; }
  bool is_learning_graph() const { return options_.static_graph && !has_run_; }

  std::vector<Members> assign(Members order, const std::vector<int64_t>& caps) const {
    std::erase_if(order, [&](size_t number) { return options_.is_sparse[number]; });
    return assign_buckets(options_.parameters, order, caps);
  }

  void make_buckets(std::vector<Members> assigned) {
    buckets_.clear();
    for (Members& members : assigned) {
      const size_t size = members.size();
      for (size_t place = 0; place < size; ++place) {
        slots_[members[place]].bucket = buckets_.size();
        slots_[members[place]].place = place;
      }
      buckets_.push_back(
          {{options_.parameters, std::move(members), options_.gradient_as_bucket_view}, size});
    }
  }

  // [arrived]
  void gradient_arrived(size_t number) {
    Slot& slot = slots_[number];
    slot.is_used |= options_.parameters[number].grad().defined();
    if (!is_armed_) return;  // Under no_sync, gradients only accumulate.

    const c10::AutoGradMode no_grad(false);
    has_seen_nested_pass_ |= autograd::is_current_pass_nested();
    if (!std::exchange(is_end_awaited_, true))
      autograd::queue_final_callback([self = shared_from_this()] { self->pass_ended(); });
    if (!std::exchange(is_reducing_, true)) skip_unused();

    if (slot.is_ready) fail_late_arrival(number);
    if (++slot.arrivals == 1 && averages_ == 0) order_.push_back(number);
    if (slot.arrivals == slot.expected && !is_learning_graph()) mark_ready(number);
  }

  void mark_ready(size_t number) {
    Slot& slot = slots_[number];
    slot.is_ready = true;
    if (options_.is_sparse[number]) return;
    Pending& bucket = buckets_[slot.bucket];
    bucket.contents.collect(slot.place, hook_ ? 1.0 : 1.0 / static_cast<double>(divisor_));
    --bucket.missing;
    // See Note [Buckets leave in order].
    while (next_bucket_ < buckets_.size() && buckets_[next_bucket_].missing == 0)
      launch(buckets_[next_bucket_].contents);
  }
  // [arrived]

  // A parameter that gets no gradient would hold back its bucket, and all later ones, until the
  // pass ends. The engine knows which nodes it will reach, unless a node starts a pass of its own.
  void skip_unused() {
    if (!allows_unused() || !has_run_) return;
    for (size_t number = 0; number < slots_.size(); ++number) {
      const Slot& slot = slots_[number];
      const bool is_unused =
          options_.static_graph
              ? slot.expected == 0
              : !has_seen_nested_pass_ && !autograd::is_reached_by_current_pass(*slot.accumulator);
      if (is_unused) mark_ready(number);
    }
  }

  [[noreturn]] void fail_late_arrival(size_t number) {
    forget_pass();
    AT_ERROR("DistributedDataParallel: a gradient arrived for ", options_.names[number],
             " after that parameter had been taken as complete. ",
             options_.static_graph
                 ? "With static_graph=True, every step must use the parameters as the first did"
                 : "That happens when reentrant checkpoints share a parameter, or when two "
                   "backward passes each reach only a part of the model; checkpoint with "
                   "use_reentrant=False, or pass static_graph=True");
  }

  void launch(Bucket& bucket) {
    const size_t index = next_bucket_++;
    const Tensor& buffer = bucket.buffer();
    const std::string label = c10::str("bucket ", index);
    const trace::Span span([&] {
      trace::Entry entry(trace::kDistributedLayer, "bucket", label);
      entry.add("bucket", index).add("bytes", buffer.nbytes()).open_list("parameters");
      for (const size_t number : bucket.members()) entry.add("", options_.names[number]);
      return entry.close();
    });
    if (hook_) {
      GradBucket shown{index, next_bucket_ == buckets_.size(), buffer, {}, bucket.parameters()};
      for (size_t place = 0; place < bucket.members().size(); ++place)
        shown.gradients.push_back(bucket.view(place));
      buckets_[index].result = hook_(shown);
      return;
    }
    const auto work = group_->start({.kind = Kind::AllReduce, .inputs = {buffer}, .label = label});
    buckets_[index].result = [work, buffer] {
      work->wait();
      return buffer;
    };
  }

  void pass_ended() {
    const c10::AutoGradMode no_grad(false);
    is_end_awaited_ = false;
    for (size_t number = 0; number < slots_.size(); ++number) {
      Slot& slot = slots_[number];
      if (slot.is_ready) continue;
      if (!allows_unused()) return;  // Another pass may bring the rest.
      if (is_learning_graph()) slot.expected = slot.arrivals;
      if (options_.static_graph && slot.arrivals != slot.expected) {
        forget_pass();
        AT_ERROR("DistributedDataParallel: static_graph=True, but the first step used ",
                 options_.names[number],
                 " more often than this one; if the graph changes, pass "
                 "find_unused_parameters=True instead");
      }
      mark_ready(number);
    }
    has_run_ = true;
    finish(/*is_shadow=*/false);
  }

  // Every bucket has left. All ranks make the same collectives here, in the same order.
  void finish(bool is_shadow) {
    std::vector<BucketResult> results;
    results.reserve(buckets_.size());
    for (Pending& bucket : buckets_) results.push_back(std::move(bucket.result));
    forget_pass();
    if (options_.static_graph ? averages_ == 0 : options_.find_unused_parameters) compare_use();
    for (Slot& slot : slots_) slot.is_used = false;

    for (size_t index = 0; index < buckets_.size(); ++index) {
      const Tensor result = results[index]();
      if (is_shadow) continue;
      Bucket& bucket = buckets_[index].contents;
      TORCH_CHECK(result.numel() == bucket.buffer().numel(), "the communication hook gave ",
                  result.numel(), " elements for bucket ", index, ", which has ",
                  bucket.buffer().numel());
      if (!result.is_same(bucket.buffer())) bucket.buffer().copy_(result.reshape({-1}));
      bucket.deliver(is_used_anywhere_);
    }
    for (size_t number = 0; number < slots_.size(); ++number) {
      if (options_.is_sparse[number] && is_used_anywhere_[number])
        average_sparse(number, is_shadow);
    }
    if (averages_++ == 0 && learns_order()) adopt_order_of_rank_0();
  }

  void forget_pass() {
    is_armed_ = is_reducing_ = is_end_awaited_ = false;
    next_bucket_ = 0;
    for (Slot& slot : slots_) {
      slot.arrivals = 0;
      slot.is_ready = false;
    }
    for (Pending& bucket : buckets_) {
      bucket.missing = bucket.contents.members().size();
      bucket.result = nullptr;
    }
  }

  // Runs a collective on a few numbers, on the device that the group is used with.
  void exchange(Kind kind, std::vector<int64_t>& numbers, const char* label) {
    const Tensor here = at::from_blob(numbers.data(), {std::ssize(numbers)}, at::kLong);
    const Tensor there = here.to(options_.parameters[0].device(), at::kLong, false, /*copy=*/true);
    group_->start({.kind = kind, .inputs = {there}, .label = label})->wait();
    here.copy_(there);
  }

  // A parameter that no rank used keeps the gradient that it has, which may be none. With zeros,
  // an optimizer's momentum and weight decay would move it.
  void compare_use() {
    std::vector<int64_t> users;
    users.reserve(slots_.size());
    for (const Slot& slot : slots_) users.push_back(slot.is_used ? 1 : 0);
    exchange(Kind::AllReduce, users, "which parameters were used");
    is_used_anywhere_.assign(users.begin(), users.end());
  }

  void average_sparse(size_t number, bool is_shadow) {
    const Tensor& parameter = options_.parameters[number];
    autograd::AutogradMeta& meta = autograd::materialize_autograd_meta(parameter);
    Tensor gradient = is_shadow ? Tensor() : autograd::load_grad(meta);
    TORCH_CHECK(!gradient.defined() || (gradient.is_sparse() && gradient.sparse_dim() == 1),
                "DistributedDataParallel: ", options_.names[number],
                " belongs to an embedding with sparse=True, but its gradient is not sparse rows");
    gradient = sum_of_sparse_rows(*group_, gradient, parameter);
    if (!is_shadow) autograd::store_grad(meta, gradient.div(divisor_));
  }

  void adopt_order_of_rank_0() {
    std::vector<bool> is_listed(slots_.size());
    std::vector<int64_t> order;
    const auto list = [&](size_t number) {
      if (!is_listed[number]) order.push_back(static_cast<int64_t>(number));
      is_listed[number] = true;
    };
    std::ranges::for_each(order_, list);
    for (size_t number = slots_.size(); number-- > 0;) list(number);
    exchange(Kind::Broadcast, order, "the order of the gradients");
    make_buckets(assign({order.begin(), order.end()}, options_.bucket_caps));
  }

  c10::intrusive_ptr<Backend> group_;
  ReducerOptions options_;
  std::vector<Slot> slots_;  // One for each parameter.
  std::vector<Pending> buckets_;
  std::vector<bool> is_used_anywhere_;
  Members order_;  // In which the gradients of the first pass arrived.
  CommHook hook_;
  int64_t divisor_;
  int64_t averages_ = 0;  // How many the group has made.
  size_t next_bucket_ = 0;
  bool is_armed_ = false;
  bool is_reducing_ = false;
  bool is_end_awaited_ = false;
  bool has_run_ = false;  // Whether this rank has taken part in one with gradients of its own.
  bool has_seen_nested_pass_ = false;
};

}  // namespace
}  // namespace c10d::impl

void tensorglass_make_reducer(std::shared_ptr<c10d::impl::Reducer>& made,
                              c10::intrusive_ptr<c10d::Backend> group,
                              c10d::impl::ReducerOptions options) {
  const size_t count = options.parameters.size();
  TORCH_CHECK(count > 0 && options.names.size() == count && options.is_sparse.size() == count &&
                  !options.bucket_caps.empty(),
              "a reducer needs parameters, a name and a layout for each, and a size of bucket");
  auto reducer = std::make_shared<c10d::impl::BucketReducer>(std::move(group), std::move(options));
  reducer->add_hooks();
  made = std::move(reducer);
}
