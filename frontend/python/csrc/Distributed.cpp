#include <ATen/native/cpu/LoadedLibrary.h>
#include <distributed/impl/Factory.h>
#include <python/csrc/Capsule.h>
#include <python/csrc/Distributed.h>
#include <python/csrc/Expose.h>
#include <unistd.h>

namespace glass::python {
namespace {

using c10d::impl::Factory;
using Milliseconds = std::chrono::milliseconds;
using StorePtr = c10::intrusive_ptr<c10d::Store>;
using WorkPtr = c10::intrusive_ptr<c10d::Work>;

constexpr const char* kLibrary = "libtensorglass_distributed.so";

// Destroying a group waits for its threads, which may be waiting for the GIL.
struct HeldGroup {
  explicit HeldGroup(c10::intrusive_ptr<c10d::Backend> held) : group(std::move(held)) {}
  HeldGroup(HeldGroup&&) = default;
  ~HeldGroup() {
    const WithoutGil others_may_run(group.unique());
    group.reset();
  }
  c10::intrusive_ptr<c10d::Backend> group;
};

const Factory& factory() {
  static const Factory* const kFactory = reinterpret_cast<const Factory* (*)()>(
      distributed_function("tensorglass_distributed_factory"))();
  return *kFactory;
}

PyObject* error_class(const char* name) {
  const Ref errors = Ref::steal(PyImport_ImportModule("tensorglass.distributed._errors"));
  return attribute(errors, name);  // The module keeps it.
}

// Runs `step` without the GIL, and gives the layer's errors their classes in Python.
template <class Step>
auto blocking(const Step& step) {
  try {
    const WithoutGil others_may_run;
    return step();
  } catch (const c10::DistStoreError& error) {
    raise(error_class("DistStoreError"), error.what());
  } catch (const c10::DistNetworkError& error) {
    raise(error_class("DistNetworkError"), error.what());
  } catch (const c10::DistError& error) {
    raise(error_class("DistBackendError"), error.what());
  }
}

std::string bytes_in(PyObject* object) {
  char* data = nullptr;
  Py_ssize_t size = 0;
  check(PyBytes_AsStringAndSize(object, &data, &size));
  return {data, static_cast<size_t>(size)};
}

Ref bytes_or_none(const std::optional<std::string>& value) {
  if (!value) return none();
  return Ref::steal(PyBytes_FromStringAndSize(value->data(), std::ssize(*value)));
}

template <class Integer>
Integer narrowed(int64_t value, const char* what) {
  TORCH_CHECK_VALUE(std::in_range<Integer>(value), what, " cannot be ", value);
  return static_cast<Integer>(value);
}

void add_stores(PyObject* module) {
  static PyMethodDef methods[] = {
      function("_c10d_tcp_store", nullptr,
               [](const std::string& host, int64_t port, bool is_server,
                  std::optional<int64_t> workers, int64_t timeout, bool is_shared,
                  bool listens_everywhere, const std::string& server_name) {
                 c10d::TCPStoreOptions options;
                 options.port = narrowed<uint16_t>(port, "a port");
                 options.isServer = is_server;
                 if (workers) options.numWorkers = narrowed<size_t>(*workers, "a world size");
                 options.timeout = Milliseconds(timeout);
                 options.multiTenant = is_shared;
                 options.listens_everywhere = listens_everywhere;
                 options.server_name = server_name;
                 const Factory& make = factory();
                 const auto made = blocking([&] { return make.tcp_store(host, options); });
                 return Ref::steal(Py_BuildValue("Oi", boxed(made.first).get(), int{made.second}));
               }),
      function("_c10d_file_store", nullptr,
               [](PyObject* path, int64_t workers) {
                 const auto make = factory().file_store;
                 const std::string name = bytes_in(path);
                 return boxed(
                     blocking([&] { return make(name, narrowed<int>(workers, "a world size")); }));
               }),
      function("_c10d_hash_store", nullptr, [] { return boxed(factory().hash_store()); }),
      function("_c10d_prefix_store", nullptr,
               [](const std::string& prefix, PyObject* store) {
                 return boxed(factory().prefix_store(prefix, unboxed<StorePtr>(store)));
               }),
      function("_c10d_ask", nullptr,
               [](PyObject* capsule, int64_t verb, PyObject* key, PyObject* value,
                  PyObject* expected, int64_t timeout) {
                 using Request = c10d::impl::StoreRequest;
                 const StorePtr store = unboxed<StorePtr>(capsule);
                 const Request request{static_cast<Request::Verb>(verb), bytes_in(key),
                                       bytes_in(value), bytes_in(expected)};
                 return bytes_or_none(
                     blocking([&] { return store->ask(request, Milliseconds(timeout)); }));
               }),
      function("_c10d_store_location", nullptr,
               [](PyObject* store) { return unboxed<StorePtr>(store)->location(); }),
      {}};
  check(PyModule_AddFunctions(module, methods));
}

void add_groups(PyObject* module) {
  static PyMethodDef methods[] = {
      function("_c10d_is_built", nullptr,
               [] {
                 const auto paths = at::native::cpu::paths_beside_core(kLibrary);
                 return access(paths.front().c_str(), F_OK) == 0;
               }),
      function("_c10d_has_nccl", nullptr, [] { return factory().has_nccl(); }),
      function("_c10d_group", nullptr,
               [](const std::string& backend, PyObject* capsule, int64_t rank, int64_t size,
                  int64_t timeout, const std::string& name, const c10::DimVector& global_ranks) {
                 const auto make = factory().group;
                 const StorePtr store = unboxed<StorePtr>(capsule);
                 c10d::Backend::Options options;
                 options.timeout = Milliseconds(timeout);
                 options.group_name = name;
                 options.global_ranks_in_group.assign(global_ranks.begin(), global_ranks.end());
                 return boxed(HeldGroup(blocking([&] {
                   return make(backend, store, narrowed<int>(rank, "a rank"),
                               narrowed<int>(size, "a world size"), options);
                 })));
               }),
      function("_c10d_leave", nullptr,
               [](PyObject* capsule, bool is_orderly) {
                 const auto group = backend_in(capsule);
                 blocking([&] { is_orderly ? group->shutdown() : group->abort(); });
               }),
      // Returns the Work, or if it `waits`, the source of a receive.
      function(
          "_c10d_start", nullptr,
          [](PyObject* capsule, bool waits, int64_t kind, const std::vector<at::Tensor>& inputs,
             const std::vector<at::Tensor>& outputs, int64_t op, int64_t root, int64_t tag,
             int64_t timeout, const c10::DimVector& input_splits,
             const c10::DimVector& output_splits, const std::string& label) {
            using c10d::impl::Kind;
            const auto group = backend_in(capsule);
            c10d::impl::Collective collective{static_cast<Kind>(kind),
                                              inputs,
                                              outputs,
                                              Milliseconds(timeout),
                                              static_cast<c10d::ReduceOp::RedOpType>(op),
                                              root,
                                              tag,
                                              {input_splits.begin(), input_splits.end()},
                                              {output_splits.begin(), output_splits.end()},
                                              label};
            WorkPtr work = blocking([&] {
              WorkPtr started = group->start(std::move(collective));
              if (waits) started->wait();
              return started;
            });
            if (!waits) return boxed(std::move(work));
            return static_cast<Kind>(kind) == Kind::Receive ? to_python(work->sourceRank())
                                                            : none();
          }),
      {}};
  check(PyModule_AddFunctions(module, methods));
}

void add_work(PyObject* module) {
  static PyMethodDef methods[] = {
      function("_c10d_wait", nullptr,
               [](PyObject* capsule, int64_t timeout) {
                 const WorkPtr work = unboxed<WorkPtr>(capsule);
                 blocking([&] { work->wait(Milliseconds(timeout)); });
               }),
      function("_c10d_is_completed", nullptr,
               [](PyObject* work) { return unboxed<WorkPtr>(work)->isCompleted(); }),
      function("_c10d_is_success", nullptr,
               [](PyObject* work) { return unboxed<WorkPtr>(work)->isSuccess(); }),
      function("_c10d_result", nullptr,
               [](PyObject* work) { return unboxed<WorkPtr>(work)->result(); }),
      function("_c10d_source_rank", nullptr,
               [](PyObject* work) { return unboxed<WorkPtr>(work)->sourceRank(); }),
      function("_c10d_add_callback", nullptr,
               [](PyObject* work, PyObject* callable) {
                 unboxed<WorkPtr>(work)->addCallback([callback = share(callable)] {
                   if (Py_IsInitialized() == 0) return;
                   const WithGil gil;
                   if (guarded_status([&] { call(callback.get(), {}); }) != 0)
                     PyErr_WriteUnraisable(callback.get());
                 });
               }),
      {}};
  check(PyModule_AddFunctions(module, methods));
}

}  // namespace

void* distributed_function(const char* name) {
  static const at::native::cpu::LoadedLibrary kLoaded(
      "distributed", at::native::cpu::paths_beside_core(kLibrary),
      "torch.distributed needs the library tensorglass_distributed, which is built where Gloo is:");
  void* const address = kLoaded.find<void*>(name);
  TORCH_CHECK(address != nullptr, kLoaded.path(), " is from another version of TensorGlass");
  return address;
}

c10::intrusive_ptr<c10d::Backend> backend_in(PyObject* capsule) {
  return unboxed<HeldGroup>(capsule).group;
}

void add_distributed(PyObject* module) {
  add_stores(module);
  add_groups(module);
  add_work(module);
}

}  // namespace glass::python
