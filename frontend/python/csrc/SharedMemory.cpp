#include <fcntl.h>
#include <python/csrc/Expose.h>
#include <python/csrc/SharedMemory.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace glass::python {
namespace {

struct Mapping {
  Mapping() = default;
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (data != MAP_FAILED) munmap(data, length);
    if (file >= 0) close(file);
  }

  int file = -1;  // Kept open, to be sent to other processes.
  void* data = MAP_FAILED;
  size_t length = 0;
  c10::DataPtr former;  // The old bytes, if somebody outside has their address.
};

void unmap(void* mapping) { delete static_cast<Mapping*>(mapping); }

// The storage stays the same object, so that every tensor over it follows.
void map_storage(c10::StorageImpl& storage, int file, bool keep_contents) {
  TORCH_CHECK(storage.device().is_cpu(), "only memory on the CPU can be shared between processes");
  auto mapping = std::make_unique<Mapping>();
  mapping->length = std::max<size_t>(storage.nbytes(), 1);
  mapping->file = fcntl(file, F_DUPFD_CLOEXEC, 0);
  if (mapping->file >= 0)
    mapping->data = mmap(nullptr, mapping->length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapping->data == MAP_FAILED) {
    PyErr_SetFromErrno(PyExc_OSError);
    throw PythonError();
  }
  void* data = mapping->data;
  if (keep_contents && storage.nbytes() > 0) std::memcpy(data, storage.data(), storage.nbytes());

  auto& bytes = const_cast<c10::DataPtr&>(storage.data_ptr());
  if (!storage.resizable()) mapping->former = std::move(bytes);
  bytes = c10::DataPtr(data, mapping.release(), unmap, c10::kCPU);
  storage.pin_size();
}

}  // namespace

void add_shared_memory(PyObject* module) {
  static PyMethodDef functions[] = {
      function("_map_storage", "Makes a file, which must be long enough, a tensor's storage.",
               [](const at::Tensor& tensor, int64_t file, bool keep_contents) {
                 map_storage(*tensor.storage().unsafeGetStorageImpl(), static_cast<int>(file),
                             keep_contents);
               }),
      function("_mapped_file", "The descriptor of that file, or None.",
               [](const at::Tensor& tensor) {
                 const c10::DataPtr& bytes = tensor.storage().unsafeGetStorageImpl()->data_ptr();
                 if (bytes.get_deleter() != unmap) return none();
                 return to_python(int64_t{static_cast<Mapping*>(bytes.get_context())->file});
               }),
      {}};
  check(PyModule_AddFunctions(module, functions));
}

}  // namespace glass::python
