/// \file
/// A process group: ranks that call the same collectives in the same order.
///
///     std::vector<at::Tensor> tensors = {gradient};
///     group->allreduce(tensors)->wait();
///
/// Every function checks its arguments, starts the collective and returns. Ranks are counted within
/// the group. A collective writes its results without autograd's knowledge. Once one has failed,
/// every later one throws the same error.
///
/// Note [Only virtual calls]
/// Python's extension loads this layer at first use, and so cannot link it. Whatever it calls on a
/// Backend, a Work or a Store is therefore pure virtual or inline.
///
/// In PyTorch: Backend.hpp and ProcessGroup.hpp, in torch/csrc/distributed/c10d.
#pragma once

#include <distributed/Collective.h>
#include <distributed/Work.h>

namespace c10d {

/// What ProcessGroupGloo and ProcessGroupNCCL have in common.
class Backend : public c10::intrusive_ptr_target {
 public:
  /// What every kind of group may be told.
  struct Options : c10::intrusive_ptr_target {
    /// How long joining, and each collective, may take.
    std::chrono::milliseconds timeout = std::chrono::minutes(30);
    /// What traces and errors call the group.
    std::string group_name = "0";
    /// The number in the whole job of each of its ranks, for errors. Empty if they are the same.
    std::vector<uint64_t> global_ranks_in_group;
  };
  /// A list of tensors.
  using Tensors = std::vector<at::Tensor>;
  /// What a collective returns.
  using Started = c10::intrusive_ptr<Work>;

  /// This process's place in the group.
  virtual int getRank() const = 0;
  /// How many ranks it has.
  virtual int getSize() const = 0;
  /// "gloo" or "nccl".
  virtual std::string getBackendName() const = 0;
  /// Waits for the collectives that have been started, and leaves the group.
  virtual void shutdown() = 0;
  /// Fails them, here and on the other ranks, and leaves the group.
  virtual void abort() = 0;
  /// Internal: all the functions below come here.
  virtual Started start(impl::Collective collective) = 0;

  /// Overwrites one tensor with the combination of every rank's.
  Started allreduce(const Tensors& tensors, const AllreduceOptions& options = {}) {
    return allreduce_coalesced({only(tensors)}, options);
  }
  /// The same for several tensors of one dtype, in one message.
  Started allreduce_coalesced(const Tensors& tensors, const AllreduceOptions& options = {}) {
    return start({Kind::AllReduce, tensors, {}, options.timeout, options.reduceOp});
  }
  /// The same, on the root only.
  Started reduce(const Tensors& tensors, const ReduceOptions& options = {}) {
    return start(
        {Kind::Reduce, {only(tensors)}, {}, options.timeout, options.reduceOp, options.rootRank});
  }
  /// Overwrites one tensor with the root's.
  Started broadcast(const Tensors& tensors, const BroadcastOptions& options = {}) {
    return start({Kind::Broadcast, {only(tensors)}, {}, options.timeout, {}, options.rootRank});
  }
  /// Fills the one list of `outputs` with each rank's one input.
  Started allgather(const std::vector<Tensors>& outputs, const Tensors& inputs,
                    const AllgatherOptions& options = {}) {
    return start({Kind::AllGather, {only(inputs)}, only(outputs), options.timeout});
  }
  /// Fills `output` with every rank's `input`, one after another.
  Started _allgather_base(const at::Tensor& output, const at::Tensor& input,
                          const AllgatherOptions& options = {}) {
    return start({Kind::AllGather, {input}, {output}, options.timeout});
  }
  /// As allgather(), on the root only. The others give no outputs.
  Started gather(const std::vector<Tensors>& outputs, const Tensors& inputs,
                 const GatherOptions& options = {}) {
    const Tensors list = outputs.empty() ? Tensors() : only(outputs);
    return start({Kind::Gather, {only(inputs)}, list, options.timeout, {}, options.rootRank});
  }
  /// Gives each rank its tensor from the root's one list. The others give no inputs.
  Started scatter(const Tensors& outputs, const std::vector<Tensors>& inputs,
                  const ScatterOptions& options = {}) {
    const Tensors list = inputs.empty() ? Tensors() : only(inputs);
    return start({Kind::Scatter, list, {only(outputs)}, options.timeout, {}, options.rootRank});
  }
  /// Combines the ranks' lists, and gives each rank its tensor of the result.
  Started reduce_scatter(const Tensors& outputs, const std::vector<Tensors>& inputs,
                         const ReduceScatterOptions& options = {}) {
    return start(
        {Kind::ReduceScatter, only(inputs), {only(outputs)}, options.timeout, options.reduceOp});
  }
  /// Combines the ranks' inputs, and gives each rank an equal share of the result.
  Started _reduce_scatter_base(const at::Tensor& output, const at::Tensor& input,
                               const ReduceScatterOptions& options = {}) {
    return start({Kind::ReduceScatter, {input}, {output}, options.timeout, options.reduceOp});
  }
  /// Sends `inputs[r]` to rank `r`, and receives `outputs[r]` from it.
  Started alltoall(const Tensors& outputs, const Tensors& inputs,
                   const AllToAllOptions& options = {}) {
    return start({Kind::AllToAll, inputs, outputs, options.timeout});
  }
  /// The same for runs of rows. Empty splits mean equal shares.
  Started alltoall_base(const at::Tensor& output, const at::Tensor& input,
                        const std::vector<int64_t>& output_splits,
                        const std::vector<int64_t>& input_splits,
                        const AllToAllOptions& options = {}) {
    return start({Kind::AllToAll,
                  {input},
                  {output},
                  options.timeout,
                  {},
                  0,
                  0,
                  input_splits,
                  output_splits});
  }
  /// Finishes once every rank has called it.
  Started barrier(const BarrierOptions& options = {}) {
    return start({Kind::Barrier, {}, {}, options.timeout});
  }
  /// Sends one tensor. Messages with one peer and one tag arrive in order.
  Started send(const Tensors& tensors, int destination, int tag) {
    return start({Kind::Send, {only(tensors)}, {}, kUnsetTimeout, {}, destination, tag});
  }
  /// Receives one tensor, which must have the dtype and the number of elements that were sent.
  Started recv(const Tensors& tensors, int source, int tag) {
    return start({Kind::Receive, {only(tensors)}, {}, kUnsetTimeout, {}, source, tag});
  }
  /// The same, from whichever rank sends first.
  Started recvAnysource(const Tensors& tensors, int tag) {
    return recv(tensors, impl::kAnyRank, tag);
  }

 protected:
  /// Internal: shortens the kinds' names.
  using Kind = impl::Kind;

 private:
  // libtorch takes lists where there was once a tensor for each of a process's devices.
  template <class T>
  static const T& only(const std::vector<T>& list) {
    TORCH_CHECK_VALUE(list.size() == 1, "a collective takes a list of one, not of ", list.size());
    return list[0];
  }
};

/// A group has one backend here. Python's class picks among several by device.
using ProcessGroup = Backend;

}  // namespace c10d
