// Whatever only moves data is given to NCCL as bytes, so it takes every dtype.
#include <c10/device/CUDAHooks.h>
#include <c10/util/FunctionRef.h>
#include <distributed/impl/Checks.h>
#include <distributed/impl/Flat.h>
#include <distributed/nccl/impl/Collectives.h>

#include <algorithm>

namespace c10d::impl::nccl {
namespace {

using Use = Flat::Use;

struct Reduction {
  DataType type;
  Op op;
  size_t element_size;  // A complex number is added as two real ones.
};

Reduction reduction_for(c10::ScalarType dtype, ReduceOp op) {
  TORCH_CHECK_VALUE(op < ReduceOp::BAND, "NCCL has no bitwise reductions");
  constexpr Op kOps[] = {kSum, kAvg, kProd, kMin, kMax};
  const c10::ScalarType real = c10::toRealValueType(dtype);
  const auto as = [&](DataType type) {
    return Reduction{type, kOps[op.op_], c10::elementSize(real)};
  };
  switch (real) {
    // A sum of bytes could wrap round to false.
    case c10::kBool: return {kUint8, op == ReduceOp::SUM ? kMax : kOps[op.op_], 1};
    case c10::kByte: return as(kUint8);
    case c10::kChar: return as(kInt8);
    case c10::kInt: return as(kInt32);
    case c10::kLong: return as(kInt64);
    case c10::kHalf: return as(kFloat16);
    case c10::kBFloat16: return as(kBfloat16);
    case c10::kFloat: return as(kFloat32);
    case c10::kDouble: return as(kFloat64);
    default: C10_THROW_ERROR(TypeError, "NCCL cannot reduce ", dtype);
  }
}

// Calls `queue_one` for each rank's share that is not empty.
void for_each_share(const Flat& whole, const std::vector<int64_t>& shares,
                    c10::function_ref<void(int rank, char* data, size_t bytes)> queue_one) {
  char* data = whole.data();
  for (int rank = 0; rank < std::ssize(shares); ++rank) {
    if (shares[rank] == 0) continue;
    const size_t bytes = shares[rank] * (whole.nbytes() / whole.numel());
    queue_one(rank, data, bytes);
    data += bytes;
  }
}

// NCCL launches the calls that `queue_all` makes as one, so they may wait for each other.
void together(c10::function_ref<void()> queue_all) {
  check(api().GroupStart());
  try {
    queue_all();
  } catch (const std::exception&) {
    api().GroupEnd();
    throw;
  }
  check(api().GroupEnd());
}

Use use_of_inputs(const Collective& it, bool is_root) {
  switch (it.kind) {
    case Kind::AllReduce: return Use::Update;
    case Kind::Reduce: return is_root ? Use::Update : Use::Read;
    case Kind::Broadcast: return is_root ? Use::Read : Use::Write;
    case Kind::Receive: return Use::Write;
    default: return may_overlap(it.inputs, it.outputs) ? Use::Spoil : Use::Read;
  }
}

// NCCL works in place if a rank's share is its own part of the whole, as it is under sharding.
bool is_in_place(const Collective& it, const Roster& roster) {
  if (it.kind != Kind::AllGather && it.kind != Kind::ReduceScatter) return false;
  const auto& whole = it.kind == Kind::AllGather ? it.outputs : it.inputs;
  const at::Tensor& own = it.kind == Kind::AllGather ? it.inputs[0] : it.outputs[0];
  return whole.size() == 1 && own.numel() > 0 &&
         own.data_ptr() == static_cast<char*>(whole[0].data_ptr()) + roster.rank * own.nbytes();
}

}  // namespace

void check_reduction(c10::ScalarType dtype, ReduceOp op) { reduction_for(dtype, op); }

void queue(const Collective& it, const Roster& roster, Comm comm, c10::Stream stream) {
  const Api& nccl = api();
  const Stream on = c10::impl::cuda_hooks().native_stream(stream);
  const int root = static_cast<int>(it.root);
  const bool is_root = root == roster.rank;
  const Flat in(it.inputs, is_in_place(it, roster) ? Use::Read : use_of_inputs(it, is_root),
                stream.device());
  const Flat out(it.outputs, Use::Write, stream.device());
  if (in.numel() == 0 && out.numel() == 0) return;

  const auto [type, op, element_size] = reduces(it.kind)
                                            ? reduction_for(any_tensor(it)->scalar_type(), it.op)
                                            : Reduction{kUint8, kSum, 1};
  const auto in_shares = [&] { return shares_of(it.inputs, it.input_splits, roster.size); };
  const auto out_shares = [&] { return shares_of(it.outputs, it.output_splits, roster.size); };
  const auto are_even = [](const std::vector<int64_t>& shares) {
    return std::ranges::min(shares) == std::ranges::max(shares);
  };
  const auto send = [&](int peer, char* data, size_t bytes) {
    check(nccl.Send(data, bytes, kUint8, peer, comm, on));
  };
  const auto receive = [&](int peer, char* data, size_t bytes) {
    check(nccl.Recv(data, bytes, kUint8, peer, comm, on));
  };
  const auto broadcast_share = [&](int rank, char* data, size_t bytes) {
    check(nccl.Broadcast(rank == roster.rank ? in.data() : data, data, bytes, kUint8, rank, comm,
                         on));
  };
  const auto reduce_share = [&, type = type, op = op, size = element_size](int rank, char* data,
                                                                           size_t bytes) {
    check(nccl.Reduce(data, rank == roster.rank ? out.data() : data, bytes / size, type, op, rank,
                      comm, on));
  };

  const size_t count = in.nbytes() / element_size;
  switch (it.kind) {
    case Kind::AllReduce:
      check(nccl.AllReduce(in.data(), in.data(), count, type, op, comm, on));
      break;
    case Kind::Reduce:
      check(nccl.Reduce(in.data(), in.data(), count, type, op, root, comm, on));
      break;
    case Kind::Broadcast:
      check(nccl.Broadcast(in.data(), in.data(), count, type, root, comm, on));
      break;
    case Kind::Send: send(1, in.data(), count); break;
    case Kind::Receive: receive(0, in.data(), count); break;
    case Kind::AllGather:
      if (are_even(out_shares())) {
        check(nccl.AllGather(in.data(), out.data(), count, type, comm, on));
      } else {
        together([&] { for_each_share(out, out_shares(), broadcast_share); });
      }
      break;
    case Kind::ReduceScatter:
      if (are_even(in_shares())) {
        check(nccl.ReduceScatter(in.data(), out.data(), count / roster.size, type, op, comm, on));
      } else {
        together([&] { for_each_share(in, in_shares(), reduce_share); });
      }
      break;
    // NCCL long had none of these three, and its manual builds them from sends and receives.
    default:
      together([&] {
        if (it.kind == Kind::Gather) {
          send(root, in.data(), in.nbytes());
        } else if (!it.inputs.empty()) {
          for_each_share(in, in_shares(), send);
        }
        if (it.kind == Kind::Scatter) {
          receive(root, out.data(), out.nbytes());
        } else if (!it.outputs.empty()) {
          for_each_share(out, out_shares(), receive);
        }
      });
  }
  in.finish();
  out.finish();
}

}  // namespace c10d::impl::nccl
