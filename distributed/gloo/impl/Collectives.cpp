// Whatever only moves data is given to Gloo as bytes, so it takes every dtype.
#include <distributed/gloo/impl/Collectives.h>
#include <distributed/gloo/impl/Reductions.h>
#include <distributed/impl/Checks.h>
#include <distributed/impl/Engine.h>
#include <distributed/impl/Flat.h>
#include <gloo/allgatherv.h>
#include <gloo/allreduce.h>
#include <gloo/alltoallv.h>
#include <gloo/broadcast.h>
#include <gloo/gather.h>
#include <gloo/reduce.h>
#include <gloo/scatter.h>

#include <cstring>
#include <numeric>

namespace c10d::impl {
namespace {

using Use = Flat::Use;

// Gloo's ring takes 4(n - 1) messages in turn, and its other algorithm about 2 log n. That one
// needs a second buffer of the whole size, so it is for all-reduces whose time is latency.
constexpr size_t kSmallBytes = size_t{512} << 10;
// Each segment of the ring costs a round trip and several wake-ups, which are dear on busy cores.
constexpr size_t kSegmentBytes = size_t{8} << 20;

// Calls `visit` with an unsigned type of that size, which is all that Gloo wants of an element.
template <class Visit>
void visit_size(size_t bytes, const Visit& visit) {
  if (bytes == 1) return visit(uint8_t{});
  if (bytes == 2) return visit(uint16_t{});
  return bytes == 4 ? visit(uint32_t{}) : visit(uint64_t{});
}

class Run {
 public:
  Run(const Collective& collective, const Call& call, Mesh& mesh, const Roster& roster)
      : it_(collective),
        call_(call),
        mesh_(mesh),
        roster_(roster),
        root_(static_cast<int>(collective.root)),
        is_root_(root_ == roster.rank),
        element_size_(any_tensor(collective)->element_size()),
        real_(c10::toRealValueType(any_tensor(collective)->scalar_type())) {}

  int transfer() {
    const Flat message(it_.inputs, it_.kind == Kind::Send ? Use::Read : Use::Write, c10::kCPU);
    const int peer = mesh_.transfer(call_, it_.kind, root_, message.data(), message.nbytes());
    message.finish();
    return peer;
  }

  void all_reduce() {
    const Flat values(it_.inputs, Use::Update, c10::kCPU);
    if (is_empty(values)) return;
    gloo::AllreduceOptions options(mesh_.context_for(call_));
    set_up_reduction(options, values);
    if (values.nbytes() <= kSmallBytes)
      options.setAlgorithm(gloo::AllreduceOptions::Algorithm::BCUBE);
    gloo::allreduce(options);
    finish_reduction(values);
  }

  void reduce() {
    const Flat values(it_.inputs, is_root_ ? Use::Update : Use::Spoil, c10::kCPU);
    if (is_empty(values)) return;
    gloo::ReduceOptions options(mesh_.context_for(call_));
    set_up_reduction(options, values);
    options.setRoot(root_);
    gloo::reduce(options);
    if (is_root_) finish_reduction(values);
  }

  void broadcast() {
    const Flat values(it_.inputs, is_root_ ? Use::Read : Use::Write, c10::kCPU);
    if (is_empty(values)) return;
    gloo::BroadcastOptions options(mesh_.context_for(call_));
    options.setOutput(values.data(), values.nbytes());
    options.setRoot(root_);
    gloo::broadcast(options);
    values.finish();
  }

  void all_gather() {
    const Flat own(it_.inputs, Use::Read, c10::kCPU);
    const Flat whole(it_.outputs, Use::Write, c10::kCPU);
    if (is_empty(whole)) return;
    const std::vector<int64_t> shares = bytes_of_shares(it_.outputs, {});
    // Gloo then works in place. The input is often that very part of the output.
    if (own.nbytes() > 0)
      std::memmove(whole.data() + start_of_own(shares), own.data(), own.nbytes());
    gloo::AllgathervOptions options(mesh_.context_for(call_));
    options.setOutput(whole.data(), std::vector<size_t>(shares.begin(), shares.end()));
    gloo::allgatherv(options);
    whole.finish();
  }

  void gather() {
    const Flat own(it_.inputs, use_of_inputs(), c10::kCPU);
    const Flat whole(it_.outputs, Use::Write, c10::kCPU);
    if (is_empty(own)) return;
    gloo::GatherOptions options(mesh_.context_for(call_));
    options.setInput(own.data(), own.nbytes());
    if (is_root_) options.setOutput(whole.data(), whole.nbytes());
    options.setRoot(root_);
    gloo::gather(options);
    whole.finish();
  }

  void scatter() {
    const Flat whole(it_.inputs, use_of_inputs(), c10::kCPU);
    const Flat own(it_.outputs, Use::Write, c10::kCPU);
    if (is_empty(own)) return;
    gloo::ScatterOptions options(mesh_.context_for(call_));
    std::vector<char*> shares;
    for (size_t start = 0; start < whole.nbytes(); start += own.nbytes())
      shares.push_back(whole.data() + start);
    if (is_root_) options.setInputs(shares, own.nbytes());
    options.setOutput(own.data(), own.nbytes());
    options.setRoot(root_);
    gloo::scatter(options);
    own.finish();
  }

  // Gloo's own needs buffers that are bound beforehand. An all-to-all moves as few bytes, and each
  // rank then combines what it was sent, in the order of the ranks.
  void reduce_scatter() {
    const Flat whole(it_.inputs, Use::Read, c10::kCPU);
    const Flat own(it_.outputs, Use::Write, c10::kCPU);
    if (is_empty(whole)) return;
    const size_t bytes = own.nbytes();
    const auto parts = std::make_unique_for_overwrite<char[]>(bytes * roster_.size);
    exchange(whole.data(), bytes_of_shares(it_.inputs, {}), parts.get(),
             std::vector<int64_t>(roster_.size, bytes));
    if (bytes == 0) return;
    if (roster_.size == 1) std::memcpy(own.data(), parts.get(), bytes);
    for (int rank = 1; rank < roster_.size; ++rank) {
      combiner()(own.data(), rank == 1 ? parts.get() : own.data(), parts.get() + rank * bytes,
                 reals_in(own));
    }
    finish_reduction(own);
  }

  void all_to_all() {
    compare_shares(it_, call_, mesh_, roster_);
    const Flat sent(it_.inputs, use_of_inputs(), c10::kCPU);
    const Flat received(it_.outputs, Use::Write, c10::kCPU);
    exchange(sent.data(), bytes_of_shares(it_.inputs, it_.input_splits), received.data(),
             bytes_of_shares(it_.outputs, it_.output_splits));
    received.finish();
  }

 private:
  // Gloo refuses empty buffers, but ranks must still find out if only some of theirs are.
  bool is_empty(const Flat& flat) {
    if (flat.numel() == 0) mesh_.barrier(call_);
    return flat.numel() == 0;
  }
  Use use_of_inputs() const {
    return may_overlap(it_.inputs, it_.outputs) ? Use::Spoil : Use::Read;
  }

  std::vector<int64_t> bytes_of_shares(const std::vector<at::Tensor>& tensors,
                                       const std::vector<int64_t>& splits) const {
    std::vector<int64_t> shares = shares_of(tensors, splits, roster_.size);
    for (int64_t& share : shares) share *= element_size_;
    return shares;
  }
  int64_t start_of_own(const std::vector<int64_t>& shares) const {
    return std::reduce(shares.begin(), shares.begin() + roster_.rank);
  }

  void exchange(char* sent, std::vector<int64_t> sent_shares, char* received,
                std::vector<int64_t> received_shares) {
    char nothing = 0;
    gloo::AlltoallvOptions options(mesh_.context_for(call_));
    options.setInput(sent != nullptr ? sent : &nothing, std::move(sent_shares));
    options.setOutput(received != nullptr ? received : &nothing, std::move(received_shares));
    gloo::alltoallv(options);
  }

  // Between two ranks each element is combined once, and that step can halve it too. Otherwise an
  // average is a sum and then a division.
  bool divides_afterwards() const { return it_.op == ReduceOp::AVG && roster_.size != 2; }
  Combine combiner() const {
    return combiner_for(real_, divides_afterwards() ? ReduceOp(ReduceOp::SUM) : it_.op);
  }
  size_t reals_in(const Flat& flat) const { return flat.nbytes() / c10::elementSize(real_); }

  template <class Options>
  void set_up_reduction(Options& options, const Flat& values) const {
    visit_size(c10::elementSize(real_), [&]<class T>(T /*element*/) {
      options.setOutput(reinterpret_cast<T*>(values.data()), reals_in(values));
    });
    options.setReduceFunction(combiner());
    options.setMaxSegmentSize(kSegmentBytes);
  }
  void finish_reduction(const Flat& values) const {
    if (divides_afterwards()) divide(values.data(), reals_in(values), real_, roster_.size);
    values.finish();
  }

  const Collective& it_;
  const Call& call_;
  Mesh& mesh_;
  const Roster& roster_;
  const int root_;
  const bool is_root_;
  const int64_t element_size_;
  const c10::ScalarType real_;  // A complex number is added as two of these.
};

}  // namespace

int run_on_gloo(const Collective& collective, const Call& call, Mesh& mesh, const Roster& roster) {
  if (collective.kind == Kind::Barrier) return mesh.barrier(call), kAnyRank;
  Run run(collective, call, mesh, roster);
  switch (collective.kind) {
    case Kind::AllReduce: run.all_reduce(); break;
    case Kind::Reduce: run.reduce(); break;
    case Kind::Broadcast: run.broadcast(); break;
    case Kind::AllGather: run.all_gather(); break;
    case Kind::Gather: run.gather(); break;
    case Kind::Scatter: run.scatter(); break;
    case Kind::ReduceScatter: run.reduce_scatter(); break;
    case Kind::AllToAll: run.all_to_all(); break;
    case Kind::Send: run.transfer(); break;
    default: return run.transfer();
  }
  return kAnyRank;
}

void compare_shares(const Collective& collective, const Call& call, Mesh& mesh,
                    const Roster& roster) {
  struct Notice {
    int64_t elements;
    char call[120];
  };
  const auto sent = shares_of(collective.inputs, collective.input_splits, roster.size);
  const auto expected = shares_of(collective.outputs, collective.output_splits, roster.size);
  std::vector<Notice> ours(roster.size);
  std::vector<Notice> theirs(roster.size);
  for (int rank = 0; rank < roster.size; ++rank) {
    ours[rank].elements = sent[rank];
    call.description.copy(ours[rank].call, sizeof(Notice::call) - 1);
  }
  gloo::AlltoallvOptions options(mesh.context_for(call, /*step=*/1));
  options.setInput(ours.data(), std::vector<int64_t>(roster.size, 1));
  options.setOutput(theirs.data(), std::vector<int64_t>(roster.size, 1));
  gloo::alltoallv(options);

  for (int rank = 0; rank < roster.size; ++rank) {
    if (theirs[rank].elements == expected[rank]) continue;
    const std::string_view their_call(theirs[rank].call,
                                      strnlen(theirs[rank].call, sizeof(Notice::call)));
    throw Mismatch(show_both(rank,
                             c10::str(their_call, ", which sends ", theirs[rank].elements,
                                      " elements to ", roster.named({roster.rank})),
                             roster.rank,
                             c10::str(call.description, ", which expects ", expected[rank],
                                      " from ", roster.named({rank})),
                             roster));
  }
}

}  // namespace c10d::impl
