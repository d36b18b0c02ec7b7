#include <c10/core/impl/PyObjectSlot.h>
#include <python/csrc/Autograd.h>
#include <python/csrc/Convert.h>

namespace glass::python {
namespace {

// The slot holds a live object, or with its low bit set, an owned pair of a class and attributes.
constexpr uintptr_t kRemains = 1;

PyObject* remains_in(void* slot) {
  const auto bits = reinterpret_cast<uintptr_t>(slot);
  return (bits & kRemains) != 0 ? reinterpret_cast<PyObject*>(static_cast<char*>(slot) - kRemains)
                                : nullptr;
}

TensorObject& cast(PyObject* self) { return *reinterpret_cast<TensorObject*>(self); }

void* remains_of(PyObject* self) {
  const TensorObject& object = cast(self);
  const bool is_plain = Py_TYPE(self) == package().tensor && object.attributes == nullptr;
  if (is_plain || object.tensor.use_count() == 1) return nullptr;
  PyObject* pair =
      PyTuple_Pack(2, Py_TYPE(self), object.attributes != nullptr ? object.attributes : Py_None);
  if (pair == nullptr) PyErr_WriteUnraisable(nullptr);
  return pair != nullptr ? reinterpret_cast<char*>(pair) + kRemains : nullptr;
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

// See Note [Weak references].
std::vector<PyObject*>& waiting_objects() {
  static auto* const objects = new std::vector<PyObject*>;
  return *objects;
}

// Frees are frequent, so a long list is looked through at only some of them.
void release_waiting_objects_in_time() {
  constexpr size_t kLooksForEachFree = 64;
  static size_t looks_earned = 0;
  looks_earned += kLooksForEachFree;
  if (looks_earned < waiting_objects().size()) return;
  looks_earned = 0;
  release_waiting_objects();
}

void deallocate(PyObject* self) {
  TensorObject& object = cast(self);
  if (object.weak_references != nullptr && object.tensor.use_count() > 1) {
    waiting_objects().push_back(self);
    Py_SET_REFCNT(self, 1);
    return;
  }
  PyObject_GC_UnTrack(self);
  void*& slot = object.tensor.unsafeGetTensorImpl()->pyobj_slot();
  if (slot == self) slot = remains_of(self);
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
  if (!waiting_objects().empty()) release_waiting_objects_in_time();
}

// While C++ holds the tensor too, what it refers to is in use, whatever the collector can see.
int traverse(PyObject* self, visitproc visit, void* arg) {
  const TensorObject& object = cast(self);
  if (object.tensor.getIntrusivePtr().get() == nullptr || object.tensor.use_count() != 1) return 0;
  Py_VISIT(object.attributes);
  return traverse_history(object.tensor, visit, arg);
}

Py_hash_t hash(PyObject* self) {
  return static_cast<Py_hash_t>(reinterpret_cast<uintptr_t>(unwrap(self).unsafeGetTensorImpl()) /
                                alignof(std::max_align_t));
}

}  // namespace

PyTypeObject tensor_base_type = static_type("tensorglass._C.TensorBase", sizeof(TensorObject));

// [wrap]
Ref wrap(at::Tensor tensor, PyTypeObject* type) {
  if (!tensor.defined()) return none();
  void*& slot = tensor.unsafeGetTensorImpl()->pyobj_slot();
  const auto live_object = [&] {
    auto* object = static_cast<PyObject*>(slot);
    return object != nullptr && remains_in(slot) == nullptr && Py_REFCNT(object) > 0 ? object
                                                                                     : nullptr;
  };
  if (PyObject* object = live_object()) return Ref::borrow(object);

  const Ref remains = Ref::borrow(remains_in(slot));
  if (remains) type = reinterpret_cast<PyTypeObject*>(PyTuple_GET_ITEM(remains.get(), 0));
  if (type == nullptr) type = package().tensor;
  Ref self = allocate(type);
  ::new (&cast(self).tensor) at::Tensor(std::move(tensor));
  // Allocating can run the collector, and so any Python code, which may have wrapped it meanwhile.
  if (PyObject* object = live_object()) return Ref::borrow(object);

  if (remains && PyTuple_GET_ITEM(remains.get(), 1) != Py_None) {
    cast(self).attributes = Py_NewRef(PyTuple_GET_ITEM(remains.get(), 1));
  }
  Py_XDECREF(remains_in(std::exchange(slot, self.get())));
  return self;
}
// [wrap]

void release_waiting_objects() {
  // A free can run any Python code, and let further tensors go. The outermost call sees to those.
  static bool is_running = false;
  if (std::exchange(is_running, true)) return;
  std::vector<PyObject*>& objects = waiting_objects();
  for (bool has_freed = true; std::exchange(has_freed, false);) {
    for (size_t place = objects.size(); place-- > 0;) {
      if (cast(objects[place]).tensor.use_count() > 1) continue;
      PyObject* object = std::exchange(objects[place], objects.back());
      objects.pop_back();
      Py_DECREF(object);
      has_freed = true;
    }
  }
  is_running = false;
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
  c10::impl::set_pyobj_slot_releaser([](void* slot) {
    if (PyObject* remains = remains_in(slot)) release_from_any_thread(remains);
  });
}

}  // namespace glass::python
