#include <c10/core/impl/PyInterpreter.h>
#include <python/csrc/Autograd.h>
#include <python/csrc/Convert.h>
#include <python/csrc/PendingCounts.h>

namespace glass::python {
namespace {

TensorObject& cast(PyObject* self) { return *reinterpret_cast<TensorObject*>(self); }

// Null if it has none, or the one that it has is being destroyed.
PyObject* live_object_of(const c10::TensorImpl& tensor) {
  auto* object = static_cast<PyObject*>(tensor.pyobj());
  return object != nullptr && Py_REFCNT(object) > 0 ? object : nullptr;
}

// Most tensors die as the next is made, so a few objects of the class Tensor are kept for reuse.
#ifdef C10_SANITIZED
constinit std::array<PyObject*, 0> spare_objects{};
#else
constinit std::array<PyObject*, 32> spare_objects{};
#endif
constinit size_t spare_count = 0;

Ref allocate(PyTypeObject* type) {
  if (type != package().tensor || spare_count == 0) return Ref::steal(type->tp_alloc(type, 0));
  PyObject* self = PyObject_Init(spare_objects[--spare_count], type);
  PyObject_GC_Track(self);
  return Ref::steal(self);
}

void deallocate(PyObject* self) {
  TensorObject& object = cast(self);
  PyObject_GC_UnTrack(self);
  c10::TensorImpl& tensor = *object.tensor.unsafeGetTensorImpl();
  if (tensor.pyobj() == self) tensor.set_pyobj(nullptr);
  if (object.weak_references != nullptr) PyObject_ClearWeakRefs(self);
  Py_CLEAR(object.attributes);
  object.tensor.~Tensor();
  PyTypeObject* type = Py_TYPE(self);
  if (type == package().tensor && spare_count < spare_objects.size()) {
    spare_objects[spare_count++] = self;
  } else {
    type->tp_free(self);
  }
  Py_DECREF(type);
}

// The collector sees the reference that C++ holds as one from outside, and so spares what is in
// use.
int traverse(PyObject* self, visitproc visit, void* arg) {
  const TensorObject& object = cast(self);
  Py_VISIT(object.attributes);
  const c10::TensorImpl* tensor = object.tensor.unsafeGetTensorImpl();
  const bool is_attached = tensor != nullptr && tensor->pyobj() == self;
  return is_attached ? traverse_history(object.tensor, visit, arg) : 0;
}

Py_hash_t hash(PyObject* self) {
  return static_cast<Py_hash_t>(reinterpret_cast<uintptr_t>(self) / alignof(std::max_align_t));
}

}  // namespace

PyTypeObject tensor_base_type = static_type("tensorglass._C.TensorBase", sizeof(TensorObject));

Ref wrap(at::Tensor tensor, PyTypeObject* type) {
  if (!tensor.defined()) return none();
  c10::TensorImpl& impl = *tensor.unsafeGetTensorImpl();
  if (impl.pyobj() != nullptr) return Ref::borrow(static_cast<PyObject*>(impl.pyobj()));

  Ref self = allocate(type != nullptr ? type : package().tensor);
  ::new (&cast(self).tensor) at::Tensor(std::move(tensor));
  // Allocating can run the collector, and so any Python code, which may have wrapped it meanwhile.
  if (impl.pyobj() != nullptr) return Ref::borrow(static_cast<PyObject*>(impl.pyobj()));
  impl.set_pyobj(self.get());
  return self;
}

bool is_wrapper(const at::Tensor& tensor) {
  return tensor.key_set().has(c10::DispatchKey::Python) && tensor.numel() > 0 &&
         !tensor.is_meta() && tensor.layout() == c10::kStrided &&
         tensor.storage().data() == nullptr;
}

void check_has_elements(const at::Tensor& tensor, const char* use) {
  TORCH_CHECK(!is_wrapper(tensor), "a wrapper subclass has no elements of its own to give to ",
              use);
}

// Tensor adds nothing to TensorBase that would need CPython's general, and slower, deallocator.
void adopt_tensor_class(PyTypeObject* type) { type->tp_dealloc = deallocate; }

void prepare_tensor_type() {
  PyTypeObject& type = tensor_base_type;
  type.tp_doc = "The part of Tensor that is written in C++.";
  type.tp_flags |= Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC;
  type.tp_traverse = traverse;
  type.tp_hash = hash;
  type.tp_dictoffset = offsetof(TensorObject, attributes);
  type.tp_weaklistoffset = offsetof(TensorObject, weak_references);
  type.tp_methods = tensor_methods();
  type.tp_getset = tensor_properties();
  type.tp_as_mapping = tensor_indexing();
  // Only wrap() makes these. `Tensor.__new__` is written in Python, over `_make_subclass`.
  type.tp_new = [](PyTypeObject*, PyObject*, PyObject*) -> PyObject* {
    return PyErr_Format(PyExc_TypeError,
                        "a TensorBase cannot be made directly; use tensor() or Tensor()");
  };
  check(PyType_Ready(&type));
  c10::impl::set_py_interpreter({
      .incref = [](void* object) noexcept { incref_soon(static_cast<PyObject*>(object)); },
      .decref = [](void* object) noexcept { decref_soon(static_cast<PyObject*>(object)); },
      .try_incref =
          [](const c10::TensorImpl& tensor) noexcept {
            if (Py_IsInitialized() == 0) return false;
            const WithGil gil;
            return Py_XNewRef(live_object_of(tensor)) != nullptr;
          },
      .is_held_only_by_cpp =
          [](void* object) noexcept { return has_one_reference(static_cast<PyObject*>(object)); },
  });
}

}  // namespace glass::python
