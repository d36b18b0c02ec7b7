#include <autograd/AccumulateGrad.h>
#include <autograd/SavedVariable.h>
#include <autograd/Tracing.h>

namespace torch::autograd::impl {
namespace {

using c10::impl::trace::Entry;
using c10::impl::trace::Layer;
using c10::impl::trace::record;

const c10::TensorImpl& impl_of(const Variable& tensor) { return *tensor.unsafeGetTensorImpl(); }

void add_edge(Entry& entry, const Edge& edge) {
  if (!edge.is_valid()) return void(entry.add_null(""));
  const Node& next = *edge.function;
  entry.open_object("").add("node", identity_of(next)).add("name", next.name());
  entry.add("input", edge.input_nr);
  if (const auto* accumulator = dynamic_cast<const AccumulateGrad*>(&next))
    entry.add("leaf", impl_of(accumulator->variable));
  entry.close();
}

}  // namespace

void report_node(const Node& node, const Variable& result, Place place) {
  Entry entry(Layer::Autograd, "node", node.name(), place);
  entry.add("node", identity_of(node)).add("sequence_nr", node.sequence_nr());
  entry.add("result", impl_of(result)).open_list("edges");
  for (const Edge& edge : node.next_edges()) add_edge(entry, edge);
  entry.close();
  if (const Node* inner = node.wrapped_node()) entry.add("wraps", identity_of(*inner));
  record(entry);
}

void report_saved(Node& node, Place place) {
  // Generated code is not in the repository, so nobody could look that line up.
  if (std::string_view(place.file).find("generated/") != std::string_view::npos)
    place = Place::here();
  node.for_each_saved([&](const char* name, SavedVariable& saved) {
    if (!saved.peek().defined()) return;
    Entry entry(Layer::Autograd, "save", name, place);
    entry.add("node", identity_of(node)).add("node_name", node.name());
    record(entry.add("saved", impl_of(saved.peek())));
  });
}

void report_unsaved(const Node& node, Place place) {
  record(Entry(Layer::Autograd, "unsave", node.name(), place).add("node", identity_of(node)));
}

void report_node_freed(const Node& node, Place place) {
  c10::impl::trace::Identity identity = identity_of(node);
  identity.life = c10::impl::trace::Identity::Life::Ends;
  record(Entry(Layer::Autograd, "node_free", "Node", place).add("node", identity));
}

void report_view(const Variable& view, const Variable& base, Place place) {
  Entry entry(Layer::Tensor, "view", "view", place);
  record(entry.add("view", impl_of(view)).add("base", impl_of(base)));
}

void report_grad(const Variable& leaf, const Variable& grad, const char* how, Place place) {
  Entry entry(Layer::Autograd, "grad", "grad", place);
  record(entry.add("leaf", impl_of(leaf)).add("grad", impl_of(grad)).add("how", how));
}

Entry describe_pass(c10::ArrayRef<Edge> roots, size_t nodes, Place place) {
  Entry entry(Layer::Autograd, "backward", "backward", place);
  entry.as_call().add("nodes", nodes).open_list("roots");
  for (const Edge& root : roots) {
    if (root.is_valid()) entry.add("", identity_of(*root.function));
  }
  entry.close();
  return entry;
}

Entry describe_run(const Node& node, const variable_list& grads, Place place) {
  Entry entry(Layer::Autograd, "node_run", node.name(), place);
  // An AccumulateGrad has the highest number there is, which JSON's readers could not hold.
  entry.add("node", identity_of(node)).add("sequence_nr", static_cast<int64_t>(node.sequence_nr()));
  entry.open_list("grads");
  for (const Variable& grad : grads) entry.add("", impl_of(grad));
  entry.close();
  return entry;
}

}  // namespace torch::autograd::impl
