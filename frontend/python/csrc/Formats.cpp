#include <python/csrc/Expose.h>
#include <python/csrc/Formats.h>
#include <torch/serialize/impl/AllowList.h>
#include <torch/serialize/impl/Elements.h>
#include <torch/serialize/impl/InputFile.h>
#include <torch/serialize/impl/Npy.h>
#include <torch/serialize/impl/Opcodes.h>
#include <torch/serialize/impl/OutputFile.h>
#include <torch/serialize/impl/PtFile.h>
#include <torch/serialize/impl/Safetensors.h>

namespace glass::python {
namespace {

using at::Tensor;

// A file that is being read. Python holds it in a capsule.
struct OpenFile {
  formats::SourcePtr source;
  std::optional<formats::PtReader> checkpoint;
};

constexpr const char* kOpenFile = "tensorglass.OpenFile";

Ref capsule_of(formats::SourcePtr source) {
  auto file = std::make_unique<OpenFile>();
  file->source = std::move(source);
  Ref capsule = Ref::steal(PyCapsule_New(file.get(), kOpenFile, [](PyObject* self) {
    delete static_cast<OpenFile*>(PyCapsule_GetPointer(self, kOpenFile));
  }));
  std::ignore = file.release();
  return capsule;
}

OpenFile& open_file(PyObject* capsule) {
  void* file = PyCapsule_GetPointer(capsule, kOpenFile);
  if (file == nullptr) throw PythonError();
  return *static_cast<OpenFile*>(file);
}

template <class Body>
auto without_gil(Body body) {
  const WithoutGil others_run;
  return body();
}

const formats::PtReader& checkpoint_in(PyObject* capsule) {
  OpenFile& file = open_file(capsule);
  if (!file.checkpoint) without_gil([&] { file.checkpoint.emplace(*file.source); });
  return *file.checkpoint;
}

std::string_view view_of(PyObject* bytes) {
  TORCH_CHECK_TYPE(PyBytes_Check(bytes), "expected bytes, not ", type_name(bytes));
  return {PyBytes_AS_STRING(bytes), static_cast<size_t>(PyBytes_GET_SIZE(bytes))};
}

Ref bytes_object(std::string_view bytes) {
  return Ref::steal(PyBytes_FromStringAndSize(bytes.data(), static_cast<Py_ssize_t>(bytes.size())));
}

Ref function_source(PyObject* read, int64_t size) {
  const auto read_some = [read = share(read)](uint64_t offset, void* into, size_t count) {
    const WithGil gil;
    const Ref bytes = call(read.get(), {to_python(offset), to_python(count)});
    return view_of(bytes).copy(static_cast<char*>(into), count);
  };
  return capsule_of(formats::function_source(read_some, static_cast<uint64_t>(size)));
}

// `target` is a path as bytes, or a function that takes all the bytes that it is given.
void write_to(PyObject* target, c10::function_ref<void(formats::Sink)> write) {
  if (PyBytes_Check(target)) {
    const std::string path(view_of(target));
    return without_gil([&] { formats::write_file(path, write); });
  }
  const auto pass_on = [&](std::string_view bytes) {
    const WithGil gil;
    for (size_t done = 0; done < bytes.size(); done += formats::Source::kPiece)
      call(target, {bytes_object(bytes.substr(done, formats::Source::kPiece))});
  };
  without_gil([&] { write(pass_on); });
}

template <class Value>
torch::OrderedDict<std::string, Value> named_from(PyObject* dict) {
  torch::OrderedDict<std::string, Value> named;
  for (PyObject* pair : Items(Ref::steal(PyMapping_Items(dict)))) {
    const Items parts(pair);
    named.insert(from_python<std::string>(parts.span()[0]), from_python<Value>(parts.span()[1]));
  }
  return named;
}

template <class Value>
Ref dict_of(const torch::OrderedDict<std::string, Value>& named) {
  Ref dict = Ref::steal(PyDict_New());
  for (const auto& item : named)
    check(PyDict_SetItem(dict, to_python(item.key()), to_python(item.value())));
  return dict;
}

Ref names_in(PyObject* capsule) {
  const formats::Pickle pickle(checkpoint_in(capsule).pickle());
  std::set<std::string> names;
  for (const formats::Value& value : pickle.values())
    if (value.kind == formats::Value::Kind::Global && !formats::find_allowed(value.as_name("")))
      names.insert(value.as_name(""));
  return tuple_of(names, [](const std::string& name) { return to_python(name); });
}

Ref load_allowed(PyObject* capsule, PyObject* also, PyObject* recipes) {
  std::set<std::string> names;
  for (PyObject* name : Items(also)) names.insert(from_python<std::string>(name));
  const std::string& bytes = checkpoint_in(capsule).pickle();
  std::optional<formats::Pickle> pickle;
  try {
    without_gil([&] { formats::check_allowed(pickle.emplace(bytes), names); });
  } catch (const c10::Error& error) {
    raise(attribute(Ref::steal(PyImport_ImportModule("pickle")), "UnpicklingError"), error.msg());
  }
  return unpickle(*pickle, recipes);
}

// `rename` takes a module and a name, and gives another such pair or None.
std::string with_globals_renamed(PyObject* pickle, PyObject* rename) {
  using Path = std::pair<std::string, std::string>;
  return formats::with_globals_renamed(
      view_of(pickle), [&](std::string_view module, std::string_view name) -> std::optional<Path> {
        const Ref other =
            call(rename, {to_python(std::string(module)), to_python(std::string(name))});
        if (other.get() == Py_None) return std::nullopt;
        const Items parts(other);
        return Path(from_python<std::string>(parts.span()[0]),
                    from_python<std::string>(parts.span()[1]));
      });
}

// Each of `storages` is a tensor over the storage, with the dtype that the pickle gives it.
void save_pickled(PyObject* target, PyObject* pickle, PyObject* rename,
                  const std::vector<Tensor>& storages, bool as_archive) {
  const std::string renamed = with_globals_renamed(pickle, rename);
  std::vector<formats::SavedStorage> saved;
  saved.reserve(storages.size());
  for (const Tensor& tensor : storages) saved.push_back({tensor.storage(), tensor.scalar_type()});
  write_to(target, [&](formats::Sink sink) {
    (as_archive ? formats::write_pt : formats::write_legacy_pt)(sink, renamed, saved);
  });
}

}  // namespace

void add_formats(PyObject* module) {
  static PyMethodDef functions[] = {
      function("_file_source", nullptr,
               [](int64_t descriptor, bool mapped) {
                 return capsule_of(without_gil(
                     [&] { return formats::file_source(static_cast<int>(descriptor), mapped); }));
               }),
      function("_function_source", nullptr,
               [](PyObject* read, int64_t size) { return function_source(read, size); }),
      function("_format_of", "'pt', 'safetensors', 'empty' or 'other'.",
               [](PyObject* file) -> std::string {
                 formats::Source& source = *open_file(file).source;
                 if (formats::PtReader::recognises(source)) return "pt";
                 if (formats::is_safetensors(source)) return "safetensors";
                 return source.size() == 0 ? "empty" : "other";
               }),
      function("_pt_end", nullptr, [](PyObject* file) { return checkpoint_in(file).end(); }),
      function("_pt_is_script", nullptr,
               [](PyObject* file) { return checkpoint_in(file).is_script(); }),
      function("_pt_pickle", nullptr,
               [](PyObject* file) { return bytes_object(checkpoint_in(file).pickle()); }),
      function("_pt_names_off_the_list", nullptr, [](PyObject* file) { return names_in(file); }),
      function("_pt_storage", "A storage, as a vector of bytes.",
               [](PyObject* file, const std::string& key, c10::ScalarType dtype, int64_t numel) {
                 const formats::PtReader& reader = checkpoint_in(file);
                 const c10::Storage storage =
                     without_gil([&] { return reader.read_storage(key, dtype, numel); });
                 return formats::dense_tensor_over(storage, c10::kByte,
                                                   {static_cast<int64_t>(storage.nbytes())});
               }),
      function("_pt_load", nullptr,
               [](PyObject* file, PyObject* also, PyObject* recipes) {
                 return load_allowed(file, also, recipes);
               }),
      function("_pt_save", nullptr,
               [](PyObject* target, PyObject* pickle, PyObject* rename,
                  const std::vector<Tensor>& storages,
                  bool as_archive) { save_pickled(target, pickle, rename, storages, as_archive); }),
      function("_allow_list", nullptr,
               [] {
                 return tuple_of(formats::allow_list(),
                                 [](const auto& entry) { return to_python(entry.first); });
               }),
      function("_tensor_over", "A tensor over the storage of another, which must hold it.",
               [](const Tensor& owner, c10::ScalarType dtype, int64_t offset,
                  const c10::DimVector& sizes, const c10::DimVector& strides) {
                 return formats::tensor_over(owner.storage(), dtype, offset, sizes, strides);
               }),
      function("_read_safetensors", nullptr,
               [](PyObject* file, c10::Device device) {
                 formats::Source& source = *open_file(file).source;
                 return dict_of(
                     without_gil([&] { return formats::read_safetensors(source, device); }));
               }),
      function("_read_safetensors_metadata", nullptr,
               [](PyObject* file) {
                 return dict_of(formats::read_safetensors_metadata(*open_file(file).source));
               }),
      function("_write_safetensors", nullptr,
               [](PyObject* target, PyObject* tensors, PyObject* texts) {
                 const formats::NamedTensors named = named_from<Tensor>(tensors);
                 const formats::Metadata metadata = named_from<std::string>(texts);
                 write_to(target, [&](formats::Sink sink) {
                   formats::write_safetensors(sink, named, metadata);
                 });
               }),
      function("_read_npy", "The tensor, and the offset just past it.",
               [](PyObject* file, c10::Device device) {
                 formats::Source& source = *open_file(file).source;
                 uint64_t end = 0;
                 const Ref tensor =
                     wrap(without_gil([&] { return formats::read_npy(source, device, &end); }));
                 return Ref::steal(PyTuple_Pack(2, tensor.get(), to_python(end).get()));
               }),
      function("_write_npy", nullptr,
               [](PyObject* target, const Tensor& tensor) {
                 write_to(target, [&](formats::Sink sink) { formats::write_npy(sink, tensor); });
               }),
      {}};
  check(PyModule_AddFunctions(module, functions));
}

}  // namespace glass::python
