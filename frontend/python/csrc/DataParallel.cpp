#include <autograd/Callbacks.h>
#include <c10/core/impl/Deferred.h>
#include <distributed/impl/reducer/Reducer.h>
#include <glass/viewer/Page.h>
#include <python/csrc/Capsule.h>
#include <python/csrc/DataParallel.h>
#include <python/csrc/Distributed.h>
#include <python/csrc/Expose.h>

namespace glass::python {
namespace {

using at::Tensor;
using c10d::impl::Reducer;

Reducer& reducer_in(PyObject* capsule) { return *unboxed<std::shared_ptr<Reducer>>(capsule); }

template <class T>
std::vector<T> list_from(PyObject* sequence) {
  std::vector<T> list;
  for (PyObject* item : Items(sequence)) list.push_back(from_python<T>(item));
  return list;
}

// `start(index, is_last, buffer, gradients, parameters)` returns a function that waits.
c10d::impl::CommHook comm_hook_from(PyObject* start) {
  return [start = share(start)](const c10d::impl::GradBucket& bucket) {
    const WithGil gil;
    const Ref wait =
        call(start.get(), {to_python(bucket.index), to_python(bucket.is_last), wrap(bucket.buffer),
                           to_python(bucket.gradients), to_python(bucket.parameters)});
    return [wait = share(wait)] {
      const WithGil again;
      return from_python<Tensor>(call(wait.get(), {}));
    };
  };
}

// Note [A parameter without its bytes]
// Backward has saved a gathered parameter, and views of it, all of which share one storage. To free
// the parameter in between, `fully_shard` takes the bytes out of that storage, and later puts
// others in. PyTorch resizes the storage to 0. Here the storage keeps its size and gets a watcher,
// so that a use in between is an error and not a read through a null pointer.
struct Absent final : c10::impl::StorageWatcher {
  void settle(const c10::StorageImpl& /*storage*/) override {
    AT_ERROR(
        "this is a parameter that fully_shard gathered and has freed again, or a view of one; "
        "clone() it while its module runs, or call unshard() on the module");
  }
};
constinit Absent absent;

// [bytes]
void take_bytes(const Tensor& tensor) {
  c10::StorageImpl& storage = *tensor.storage().unsafeGetStorageImpl();
  if (storage.watcher() == &absent) return;
  storage.data();  // Compiled code may have put off operators that read it.
  TORCH_CHECK(storage.replace_watcher(nullptr, &absent), "another thread is using the parameter");
  storage.unwatched_data() = c10::DataPtr(nullptr, storage.device());
}

void give_bytes(const Tensor& tensor, const Tensor& donor) {
  c10::StorageImpl& storage = *tensor.storage().unsafeGetStorageImpl();
  TORCH_CHECK(donor.is_contiguous() && donor.device() == storage.device() &&
                  donor.nbytes() == storage.nbytes(),
              "the gathered elements do not fit the parameter");
  take_bytes(tensor);
  storage.unwatched_data() = c10::DataPtr(
      donor.data_ptr(), new c10::Storage(donor.storage()),
      [](void* kept) { delete static_cast<c10::Storage*>(kept); }, donor.device());
  storage.replace_watcher(&absent, nullptr);
}
// [bytes]

// A tensor like `model` whose storage has never had bytes of its own.
Tensor without_bytes(const Tensor& model) {
  c10::Storage storage({}, model.nbytes(), c10::DataPtr(nullptr, model.device()));
  auto made = c10::make_intrusive<c10::TensorImpl>(std::move(storage), model.scalar_type());
  made->set_sizes_contiguous(model.sizes());
  Tensor tensor(std::move(made));
  take_bytes(tensor);
  return tensor;
}

}  // namespace

void add_data_parallel(PyObject* module) {
  static PyMethodDef functions[] = {
      function(
          "_new_reducer", nullptr,
          [](PyObject* group, std::vector<Tensor> parameters, PyObject* names, PyObject* is_sparse,
             PyObject* caps, bool find_unused, bool as_views, bool is_static) {
            const auto make = reinterpret_cast<decltype(&tensorglass_make_reducer)>(
                distributed_function("tensorglass_make_reducer"));
            std::shared_ptr<Reducer> reducer;
            make(reducer, backend_in(group),
                 {std::move(parameters), list_from<std::string>(names), list_from<bool>(is_sparse),
                  list_from<int64_t>(caps), find_unused, as_views, is_static});
            return boxed(std::move(reducer));
          }),
      function("_reducer_prepare_for_forward", nullptr,
               [](PyObject* reducer) { reducer_in(reducer).prepare_for_forward(); }),
      function("_reducer_prepare_for_backward", nullptr,
               [](PyObject* reducer) { reducer_in(reducer).prepare_for_backward(); }),
      function(
          "_reducer_set_divisor", nullptr,
          [](PyObject* reducer, int64_t divisor) { reducer_in(reducer).set_divisor(divisor); }),
      function("_reducer_set_comm_hook", nullptr,
               [](PyObject* reducer, PyObject* start) {
                 reducer_in(reducer).set_comm_hook(comm_hook_from(start));
               }),
      function("_reducer_shadow_backward", nullptr,
               [](PyObject* capsule) {
                 Reducer& reducer = reducer_in(capsule);
                 const WithoutGil others_may_run;
                 reducer.shadow_backward();
               }),
      function("_without_bytes", nullptr, [](const Tensor& model) { return without_bytes(model); }),
      function("_take_bytes", nullptr, [](const Tensor& tensor) { take_bytes(tensor); }),
      function("_give_bytes", nullptr,
               [](const Tensor& tensor, const Tensor& donor) { give_bytes(tensor, donor); }),
      function("_after_backward", "Calls a function when the outermost backward pass ends.",
               [](PyObject* callback) {
                 torch::autograd::impl::queue_final_callback([callback = share(callback)] {
                   const WithGil gil;
                   call(callback.get(), {});
                 });
               }),
      function("_viewer_page", "The viewer's page for the JSON of a trace.",
               [](const std::string& json) { return impl::viewer_page(json); }),
      {}};
  check(PyModule_AddFunctions(module, functions));
}

}  // namespace glass::python
