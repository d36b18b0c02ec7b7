// What keeps this storage alive?
//
// A storage is owned by tensors. A tensor is owned by the program, by a view of it, by the leaf
// whose gradient it is, or by a node. A node is owned by later nodes, and in the end by a tensor.
#include <ATen/core/TensorBody.h>
#include <glass/Trace.h>
#include <glass/answers/Answers.h>
#include <glass/impl/Describe.h>

#include <set>

namespace glass {
namespace {

using c10::str;
using impl::History;

constexpr size_t kMostListed = 10;

class Holders {
 public:
  explicit Holders(const History& history) : history_(history) {
    for (const auto& [number, tensor] : history.tensors) {
      if (!tensor.is_alive) continue;
      viewers_.emplace(tensor.storage, number);
      if (tensor.node != 0) results_.emplace(tensor.node, number);
      if (tensor.base != 0)
        reasons_.insert({tensor.base, {"it is the base of the view ", number, 0}});
      if (tensor.grad != 0)
        reasons_.insert({tensor.grad, {"backward made it the gradient of ", number, 0}});
    }
    for (const auto& [number, node] : history.nodes) {
      if (node.is_alive && node.leaf != 0)
        reasons_.insert({node.leaf, {"it is the leaf of an AccumulateGrad", 0, number}});
      for (const Event* save : node.saves) {
        reasons_.insert({(*save)["saved"]["tensor"].integer(),
                         {str(node.name, " saved it as `", save->name, "`"), 0, number}});
      }
    }
  }

  std::string of_storage(int64_t number) const {
    const auto found = history_.storages.find(number);
    TORCH_CHECK_VALUE(found != history_.storages.end(), "the trace has no storage #", number);
    const History::Storage& storage = found->second;
    std::string text = str("storage #", number, " (", impl::bytes_text(storage.bytes), ", ",
                           history_.origin(storage.birth), ")");
    if (storage.death != nullptr)
      return text + " has been freed" + history_.at_site(*storage.death) + "\n";

    const auto [first, last] = viewers_.equal_range(number);
    if (first == last) return text + " is kept alive by nothing that the trace has seen\n";
    text += " is kept alive by " + impl::counted(std::distance(first, last), "tensor") + ":\n";
    size_t listed = 0;
    for (auto viewer = first; viewer != last; ++viewer) {
      if (listed++ == kMostListed) return text + "  and more\n";
      text += "  " + history_.tensor_name(viewer->second) + "\n" + of_tensor(viewer->second);
    }
    return text;
  }

 private:
  // The holder is a tensor or a node.
  struct Reason {
    std::string text;
    int64_t tensor;
    int64_t node;
  };

  std::string of_tensor(int64_t number) const {
    const auto [first, last] = reasons_.equal_range(number);
    if (first == last) {
      return "    the program holds it; " + history_.origin(history_.tensors.at(number).birth) +
             "\n";
    }
    std::string text;
    size_t listed = 0;
    for (auto each = first; each != last; ++each) {
      if (listed++ == kMostListed) return text + "    and more\n";
      const Reason& reason = each->second;
      text += "    " + reason.text +
              (reason.tensor != 0 ? history_.tensor_name(reason.tensor) : of_node(reason.node)) +
              "\n";
    }
    return text;
  }

  // Names the living tensors whose history leads to `start`, the latest first.
  std::string of_node(int64_t start) const {
    std::set<int64_t, std::greater<>> tensors;
    std::set<int64_t> seen{start};
    for (std::vector<int64_t> pending{start}; !pending.empty();) {
      const int64_t number = pending.back();
      pending.pop_back();
      const auto [first, last] = results_.equal_range(number);
      for (auto result = first; result != last; ++result) tensors.insert(result->second);
      for (const int64_t owner : history_.nodes.at(number).owners) {
        if (history_.nodes.at(owner).is_alive && seen.insert(owner).second)
          pending.push_back(owner);
      }
    }
    if (tensors.empty()) return "";
    const int64_t latest = *tensors.begin();
    return str(", in the graph of ", history_.tensor_name(latest), " (",
               history_.origin(history_.tensors.at(latest).birth), ")",
               tensors.size() > 1
                   ? " and of " + impl::counted(std::ssize(tensors) - 1, "other tensor")
                   : "");
  }

  const History& history_;
  std::multimap<int64_t, int64_t> viewers_;  // From a storage to the living tensors over it.
  std::multimap<int64_t, int64_t> results_;  // From a node to the living tensors that it made.
  std::multimap<int64_t, Reason> reasons_;   // From a tensor.
};

std::string caveat(const History& history) {
  return history.caveat({"tensor", "memory", "autograd"});
}

std::string answer(const History& history, int64_t storage) {
  return Holders(history).of_storage(storage) + caveat(history);
}

}  // namespace

std::string Trace::who_holds(const at::Tensor& tensor) const {
  const History history(*tape_);
  return answer(history, history.tensors.at(history.find(tensor)).storage);
}

std::string Trace::who_holds(std::string_view label) const {
  const History history(*tape_);
  return answer(history, history.tensors.at(history.find(label)).storage);
}

std::string Trace::who_holds(int64_t storage) const { return answer(History(*tape_), storage); }

std::string impl::who_holds(const History& history) {
  std::vector<int64_t> alive;
  int64_t bytes = 0;
  for (const auto& [number, storage] : history.storages) {
    if (storage.birth == nullptr || storage.death != nullptr || storage.bytes == 0) continue;
    alive.push_back(number);
    bytes += storage.bytes;
  }
  if (alive.empty())
    return "All the memory that the trace saw being taken is free.\n" + caveat(history);

  std::ranges::sort(alive, {},
                    [&](int64_t n) { return std::pair(-history.storages.at(n).bytes, n); });
  std::string text = str("Still alive: ", impl::bytes_text(bytes), " in ",
                         impl::counted(std::ssize(alive), "storage"),
                         alive.size() > kMostListed ? ". The largest:\n" : ".\n");
  alive.resize(std::min(alive.size(), kMostListed));
  const Holders holders(history);
  for (const int64_t number : alive) text += holders.of_storage(number);
  return text + caveat(history);
}

}  // namespace glass
