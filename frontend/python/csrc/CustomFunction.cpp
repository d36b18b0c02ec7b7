// The node behind `torch.autograd.Function`. Its `ctx` is an object of the package's.
#include <autograd/CustomFunction.h>
#include <python/csrc/Autograd.h>
#include <python/csrc/Capsule.h>
#include <python/csrc/Expose.h>

namespace glass::python {
namespace {

using torch::autograd::variable_list;

class PythonNode final : public torch::autograd::impl::CustomNode {
 public:
  PythonNode(std::string name, PyObject* ctx, PyObject* backward)
      : name_(std::move(name)), ctx_(share(ctx)), backward_(share(backward)) {}

  std::string name() const override { return name_; }
  const SharedRef& ctx() const { return ctx_; }

 private:
  variable_list run_backward(variable_list&& grads) override {
    const WithGil gil;
    return from_python<variable_list>(call(backward_.get(), {ctx_.get(), to_python(grads)}));
  }

  // The context points back weakly, which would keep it, and all that it holds, for ever.
  void release_resources() override {
    release_variables();
    ctx_.reset();
    backward_.reset();
  }

  std::string name_;
  SharedRef ctx_;
  SharedRef backward_;
};

using WeakNode = c10::weak_intrusive_ptr<PythonNode>;

// Runs `forward(node)`, which returns a tuple, and records a node that calls `backward(ctx,
// grads)`.
Ref apply_function(const std::string& name, PyObject* ctx, PyObject* arguments, PyObject* forward,
                   PyObject* backward) {
  const auto node = c10::make_intrusive<PythonNode>(name, ctx, backward);
  for (PyObject* argument : Items(arguments)) {
    is_tensor(argument) ? node->add_argument(unwrap(argument)) : node->add_plain_argument();
  }

  const Items results([&] {
    const c10::NoGradGuard no_grad;
    return call(forward, {boxed(WeakNode(node))});
  }());
  const auto take = [&](const char* list) {
    auto tensors = from_python<variable_list>(attribute(ctx, list));
    if (!tensors.empty()) check(PyObject_SetAttrString(ctx, list, nullptr));  // It deletes.
    return tensors;
  };
  node->context.save_for_backward(take("to_save"));
  node->context.mark_dirty(take("dirty_tensors"));
  node->context.mark_non_differentiable(take("non_differentiable"));
  node->context.set_materialize_grads(from_python<bool>(attribute(ctx, "materialize_grads")));

  variable_list tensors;
  for (PyObject* result : results)
    tensors.push_back(is_tensor(result) ? unwrap(result) : at::Tensor());
  tensors = node->finish_forward(std::move(tensors));
  size_t next = 0;
  return tuple_of(results.span(), [&](PyObject* result) {
    const at::Tensor& tensor = tensors[next++];
    return tensor.defined() ? wrap(tensor) : Ref::borrow(result);
  });
}

variable_list saved_tensors(PyObject* capsule) {
  const c10::intrusive_ptr<PythonNode> node = unboxed<WeakNode>(capsule).lock();
  TORCH_CHECK(node, "saved_tensors: the graph that this ctx belonged to has been freed");
  return node->context.get_saved_variables();
}

}  // namespace

const SharedRef* context_of(const torch::autograd::Node& node) {
  const auto* python_node = dynamic_cast<const PythonNode*>(&node);
  return python_node != nullptr ? &python_node->ctx() : nullptr;
}

void add_custom_functions(PyObject* module) {
  static PyMethodDef functions[] = {
      function("_apply_function", nullptr,
               [](const std::string& name, PyObject* ctx, PyObject* arguments, PyObject* forward,
                  PyObject* backward) {
                 return apply_function(name, ctx, arguments, forward, backward);
               }),
      function("_saved_tensors", nullptr, [](PyObject* capsule) { return saved_tensors(capsule); }),
      {}};
  check(PyModule_AddFunctions(module, functions));
}

}  // namespace glass::python
