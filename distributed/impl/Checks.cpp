#include <distributed/impl/Checks.h>

#include <algorithm>
#include <numeric>

namespace c10d::impl {
namespace {

using at::Tensor;
using Tensors = std::vector<Tensor>;

constexpr const char* kOpNames[] = {"SUM", "AVG", "PRODUCT", "MIN", "MAX", "BAND", "BOR", "BXOR"};

bool has_root(Kind kind) {
  return kind == Kind::Reduce || kind == Kind::Broadcast || kind == Kind::Gather ||
         kind == Kind::Scatter;
}

std::string shape_of(const Tensor& tensor, bool keeps_ones) {
  std::string text;
  for (const int64_t size : tensor.sizes())
    if (keeps_ones || size != 1) text.append(text.empty() ? "" : ", ").append(std::to_string(size));
  return '[' + text + ']';
}

bool have_one_shape(const Tensor& a, const Tensor& b) {
  return a.sizes() == b.sizes() || shape_of(a, false) == shape_of(b, false);
}

void check_tensor(const char* name, const Tensor& tensor, const Tensor& first) {
  using c10::DispatchKey;
  TORCH_CHECK_VALUE(tensor.defined(), name, ": a tensor is undefined");
  const c10::DispatchKeySet keys = tensor.key_set();
  TORCH_CHECK_NOT_IMPLEMENTED(
      tensor.layout() == c10::kStrided && !tensor.device().is_meta() &&
          !keys.has(DispatchKey::Python) && !keys.has(DispatchKey::Functionalize) &&
          !keys.has(DispatchKey::FuncTorchBatched) && !keys.has(DispatchKey::FuncTorchGradWrapper),
      name,
      ": only a dense tensor with memory of its own can be sent, and not a sparse or meta "
      "tensor, a subclass that has __torch_dispatch__, or a transform's wrapper");
  TORCH_CHECK_VALUE(tensor.scalar_type() == first.scalar_type(), name,
                    ": the tensors must have one dtype, not ", first.scalar_type(), " and ",
                    tensor.scalar_type());
  TORCH_CHECK_VALUE(tensor.device() == first.device(), name,
                    ": the tensors must be on one device, not on ", first.device(), " and ",
                    tensor.device());
  if (tensor.numel() == 0) return;
  int64_t last = tensor.storage_offset();
  for (int64_t d = 0; d < tensor.dim(); ++d) last += (tensor.size(d) - 1) * tensor.stride(d);
  TORCH_CHECK(static_cast<size_t>(last + 1) * tensor.element_size() <= tensor.storage().nbytes(),
              name, ": a tensor of shape ", tensor.sizes(), " has lost its memory to a resize");
}

void check_op(const char* name, ReduceOp op, c10::ScalarType dtype) {
  TORCH_CHECK_VALUE(op <= ReduceOp::BXOR, name, ": there is no ReduceOp ", int{op.op_});
  const char* const op_name = kOpNames[op.op_];
  if (c10::isComplexType(dtype)) {
    TORCH_CHECK_VALUE(op == ReduceOp::SUM || op == ReduceOp::AVG, name, ": complex numbers take ",
                      "SUM and AVG, and not ", op_name);
    return;
  }
  const bool suits = c10::isFloatingType(dtype) ? op < ReduceOp::BAND : op != ReduceOp::AVG;
  TORCH_CHECK(c10::impl::is_basic(dtype) && suits, name, ": cannot reduce ", dtype, " by ",
              op_name);
}

// `whole` has a share for each rank, and `own` is this rank's.
void check_shares(const char* name, const Tensors& whole, const Tensors& own, bool may_be_uneven,
                  const Roster& roster) {
  TORCH_CHECK_VALUE(own.size() == 1, name, ": a rank's share is one tensor, not ", own.size());
  if (whole.size() == 1) {
    TORCH_CHECK(whole[0].numel() == own[0].numel() * roster.size, name, ": ", roster.size,
                " shares of shape ", own[0].sizes(), " do not make a tensor of shape ",
                whole[0].sizes());
    return;
  }
  TORCH_CHECK(std::ssize(whole) == roster.size, name, ": the list needs a tensor for each of ",
              roster.size, " ranks, and has ", whole.size());
  for (int rank = 0; rank < roster.size; ++rank) {
    TORCH_CHECK((may_be_uneven && rank != roster.rank) || have_one_shape(whole[rank], own[0]), name,
                ": tensor ", rank, " of the list has shape ", whole[rank].sizes(),
                ", but this rank's tensor has shape ", own[0].sizes());
  }
}

void check_splits(const Tensors& tensors, const std::vector<int64_t>& splits, int size) {
  if (std::ssize(tensors) == size && splits.empty()) return;
  TORCH_CHECK(tensors.size() == 1, "all_to_all: the list needs a tensor for each of ", size,
              " ranks, and has ", tensors.size());
  TORCH_CHECK(tensors[0].dim() > 0, "all_to_all: a 0-dim tensor has no rows to share out");
  const int64_t rows = tensors[0].size(0);
  if (splits.empty()) {
    TORCH_CHECK(rows % size == 0, "all_to_all: ", size, " ranks cannot share ", rows,
                " rows equally");
    return;
  }
  const auto fits = [&](int64_t split) { return split >= 0 && split <= rows; };
  TORCH_CHECK(std::ssize(splits) == size && std::ranges::all_of(splits, fits) &&
                  std::reduce(splits.begin(), splits.end()) == rows,
              "all_to_all: the splits ", c10::IntArrayRef(splits), " do not share ", rows,
              " rows among ", size, " ranks");
}

// The tensors whose shapes all ranks know.
const Tensors& common_tensors(const Collective& call) {
  const auto are_even = [](const Tensors& list) {
    return std::ranges::all_of(list,
                               [&](const Tensor& one) { return have_one_shape(one, list[0]); });
  };
  switch (call.kind) {
    case Kind::AllGather: return are_even(call.outputs) ? call.inputs : call.outputs;
    case Kind::ReduceScatter: return are_even(call.inputs) ? call.outputs : call.inputs;
    case Kind::Scatter: return call.outputs;
    default: return call.inputs;
  }
}

std::string spell(const Collective& call, const Roster& roster, bool keeps_ones) {
  std::string text = std::string(name_of(call.kind)) + '(';
  if (const Tensor* tensor = any_tensor(call))
    text += c10::impl::python_name(tensor->scalar_type());
  for (const Tensor& tensor : common_tensors(call)) text += shape_of(tensor, keeps_ones);
  if (reduces(call.kind)) text.append(", op=").append(kOpNames[call.op.op_]);
  if (has_root(call.kind) || (is_transfer(call.kind) && call.root != kAnyRank)) {
    const bool is_source =
        call.kind == Kind::Broadcast || call.kind == Kind::Scatter || call.kind == Kind::Receive;
    text.append(is_source ? ", src=" : ", dst=").append(std::to_string(roster.global(call.root)));
  }
  if (call.tag != 0) text.append(", tag=").append(std::to_string(call.tag));
  return text + ')';
}

}  // namespace

const char* name_of(Kind kind) {
  constexpr const char* kNames[] = {
      "all_reduce",     "reduce",     "broadcast", "all_gather", "gather", "scatter",
      "reduce_scatter", "all_to_all", "barrier",   "send",       "recv"};
  return kNames[static_cast<size_t>(kind)];
}

void check(const Collective& call, const Roster& roster) {
  const char* const name = name_of(call.kind);
  TORCH_CHECK_VALUE(call.timeout >= kUnsetTimeout, name, ": a timeout cannot be negative");
  if (call.kind == Kind::Barrier) return;
  const Tensor* const first = any_tensor(call);
  TORCH_CHECK_VALUE(first != nullptr, name, ": there is no tensor");
  for (const Tensors* list : {&call.inputs, &call.outputs})
    for (const Tensor& tensor : *list) check_tensor(name, tensor, *first);
  for (const Tensor& tensor : written_by(call, roster.rank)) {
    for (int64_t d = 0; d < tensor.dim(); ++d) {
      TORCH_CHECK(tensor.stride(d) != 0 || tensor.size(d) <= 1 || tensor.numel() == 0, name,
                  ": cannot write to an expanded tensor, whose elements share memory; clone() it");
    }
  }
  if (reduces(call.kind)) check_op(name, call.op, first->scalar_type());
  if (has_root(call.kind) || is_transfer(call.kind)) {
    const bool is_any = call.kind == Kind::Receive && call.root == kAnyRank && roster.size > 1;
    TORCH_CHECK(is_any || (call.root >= 0 && call.root < roster.size), name, ": there is no rank ",
                call.root, " in a group of ", roster.size);
  }

  const bool is_root = call.root == roster.rank;
  switch (call.kind) {
    case Kind::AllGather: return check_shares(name, call.outputs, call.inputs, true, roster);
    case Kind::ReduceScatter: return check_shares(name, call.inputs, call.outputs, true, roster);
    case Kind::Gather:
    case Kind::Scatter: {
      const Tensors& whole = call.kind == Kind::Gather ? call.outputs : call.inputs;
      const Tensors& own = call.kind == Kind::Gather ? call.inputs : call.outputs;
      TORCH_CHECK_VALUE(whole.empty() != is_root, name, ": ",
                        roster.named({static_cast<int>(call.root)}),
                        " must give the list of all shares, and no other rank may");
      if (is_root) check_shares(name, whole, own, false, roster);
      return;
    }
    case Kind::AllToAll:
      check_splits(call.inputs, call.input_splits, roster.size);
      return check_splits(call.outputs, call.output_splits, roster.size);
    case Kind::Send:
    case Kind::Receive:
      TORCH_CHECK_VALUE(!is_root, name, ": a rank cannot be its own peer");
      return;
    default: return;
  }
}

const Tensor* any_tensor(const Collective& call) {
  const Tensors& list = call.inputs.empty() ? call.outputs : call.inputs;
  return list.empty() ? nullptr : list.data();
}

Tensors written_by(const Collective& call, int rank) {
  switch (call.kind) {
    case Kind::AllReduce:
    case Kind::Receive: return call.inputs;
    case Kind::Reduce: return call.root == rank ? call.inputs : Tensors();
    case Kind::Broadcast: return call.root == rank ? Tensors() : call.inputs;
    default: return call.outputs;
  }
}

std::vector<int64_t> shares_of(const Tensors& tensors, const std::vector<int64_t>& splits,
                               int size) {
  std::vector<int64_t> shares(size, tensors[0].numel() / size);
  if (tensors.size() > 1) {
    std::ranges::transform(tensors, shares.begin(), [](const Tensor& one) { return one.numel(); });
  } else if (!splits.empty() && tensors[0].numel() > 0) {
    const int64_t row = tensors[0].numel() / tensors[0].size(0);
    std::ranges::transform(splits, shares.begin(), [&](int64_t rows) { return rows * row; });
  }
  return shares;
}

std::string describe(const Collective& call, const Roster& roster) {
  constexpr size_t kLongest = 300;
  std::string text = spell(call, roster, true);
  if (text.size() > kLongest) text.replace(kLongest - 60, text.size() - kLongest, " ... ");
  return call.label.empty() ? text : text + " for " + call.label;
}

std::string signature_of(const Collective& call, const Roster& roster) {
  if (call.kind != Kind::AllToAll && !is_transfer(call.kind)) return spell(call, roster, false);
  const std::string dtype = c10::impl::python_name(any_tensor(call)->scalar_type());
  // The ranks of an all-to-all have shapes of their own, which they compare as it starts.
  if (call.kind == Kind::AllToAll) return "all_to_all " + dtype;
  return dtype + ' ' + std::to_string(call.inputs[0].numel()) + ' ' + std::to_string(call.tag);
}

}  // namespace c10d::impl
