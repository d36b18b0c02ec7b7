#include <autograd/AccumulateGrad.h>
#include <autograd/SavedVariable.h>
#include <autograd/Variable.h>
#include <glass/answers/Answers.h>
#include <glass/answers/MemoryTable.h>
#include <glass/answers/OutOfMemory.h>
#include <glass/impl/Describe.h>
#include <glass/impl/TraceFile.h>

#include <unordered_set>

namespace glass::impl {
namespace {

namespace autograd = torch::autograd;
using c10::str;

// The deepest module that both paths are in.
std::string common_module(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return a + b;
  const std::string first = a + ".";
  const std::string second = b + ".";
  const size_t same = std::ranges::mismatch(first, second).in1 - first.begin();
  const size_t dot = same == 0 ? std::string::npos : first.rfind('.', same - 1);
  return dot == std::string::npos ? "" : first.substr(0, dot);
}

class Census {
 public:
  Census(const std::vector<LiveTensor>& tensors, c10::Device device) : device_(device) {
    for (const LiveTensor& live : tensors) {
      if (live.role == Role::Parameter) owners_[live.tensor.unsafeGetTensorImpl()] = live.module;
      if (live.role < Role::Activation) count(live.tensor, live.role, live.module);
    }
    count_saved(nodes_behind(tensors));
    for (const LiveTensor& live : tensors) count(live.tensor, live.role, live.module);
  }

  MemoryTable table;
  bool is_training = false;

 private:
  void count(const at::Tensor& tensor, Role role, const std::string& module) {
    if (!tensor.defined() || !tensor.has_storage() || tensor.device() != device_) return;
    if (!counted_.insert(tensor.storage().unsafeGetStorageImpl()).second) return;
    table.add(module, role, static_cast<int64_t>(tensor.storage().nbytes()));
    is_training |= role <= Role::Activation;
  }

  // In the order in which they were recorded.
  std::vector<autograd::Node*> nodes_behind(const std::vector<LiveTensor>& tensors) {
    std::vector<autograd::Node*> nodes;
    std::unordered_set<autograd::Node*> seen{nullptr};
    for (const LiveTensor& live : tensors) {
      const auto* meta = autograd::impl::get_autograd_meta(live.tensor);
      if (meta == nullptr || !seen.insert(meta->grad_fn.get()).second) continue;
      nodes.push_back(roots_.emplace_back(meta->grad_fn).get());
    }
    for (size_t i = 0; i < nodes.size(); ++i) {
      for (const autograd::Edge& edge : nodes[i]->next_edges()) {
        if (seen.insert(edge.function.get()).second) nodes.push_back(edge.function.get());
      }
    }
    std::ranges::sort(nodes, {}, &autograd::Node::sequence_nr);
    return nodes;
  }

  std::string module_of_parameter(const autograd::Node& node) const {
    for (const autograd::Edge& edge : node.next_edges()) {
      const auto* leaf = dynamic_cast<const autograd::AccumulateGrad*>(edge.function.get());
      if (leaf == nullptr) continue;
      const auto owner = owners_.find(leaf->variable.unsafeGetTensorImpl());
      if (owner != owners_.end()) return owner->second;
    }
    return "";
  }

  // Untraced, a node does not know its module. One that uses a parameter is in that parameter's,
  // and any other is put in the module that holds both the last parameter and the next.
  void count_saved(const std::vector<autograd::Node*>& nodes) {
    std::vector<std::string> next(nodes.size() + 1);
    for (size_t i = nodes.size(); i-- > 0;) {
      const std::string own = module_of_parameter(*nodes[i]);
      next[i] = own.empty() ? next[i + 1] : own;
    }
    std::string last;
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (std::string own = module_of_parameter(*nodes[i]); !own.empty()) last = std::move(own);
      const std::string module =
          next[i].empty() ? last.substr(0, last.find('.')) : common_module(last, next[i]);
      const std::lock_guard lock(nodes[i]->saved_mutex());
      nodes[i]->for_each_saved([&](const char* /*name*/, autograd::SavedVariable& saved) {
        count(saved.peek(), Role::Activation, module);
      });
    }
  }

  c10::Device device_;
  std::unordered_map<const c10::TensorImpl*, std::string> owners_;
  std::unordered_set<const c10::StorageImpl*> counted_;
  std::vector<c10::intrusive_ptr<autograd::Node>> roots_;
};

std::string without_last_newline(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

std::string traced_memory_text(c10::Device device) {
  std::string text;
  for_each_recording_tape([&](const Tape& tape) {
    if (!text.empty()) return;
    const History history(tape);
    // A trace that is full, or is between its steps, lacks the call that is failing.
    const auto is_running = [](const Event& event) {
      return event.kind == "op" && event["unfinished"].truth();
    };
    if (!history.has_layer("memory") || std::ranges::none_of(history.events, is_running)) return;
    const Report report = memory_at_end(history, device.str());
    if (!report.tables.empty()) text = without_last_newline(report.text());
  });
  return text;
}

std::string live_memory_text(const std::vector<LiveTensor>& tensors, c10::Device device) {
  const Census census(tensors, device);
  if (!census.is_training) return "";
  const Report report{
      .summary = str("The program's tensors hold ", bytes_text(census.table.total()), " on ",
                     device, ": ", census.table.shares_text(), "."),
      .tables = {census.table.table(str("On ", device, ", now"))},
      .notes = {"A trace adds each tensor's line, leaks, and what checkpointing would save: run "
                "with --trace run.html --trace-steps last:3."}};
  return without_last_newline(report.text());
}

}  // namespace glass::impl
