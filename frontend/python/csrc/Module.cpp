// The entry point of `tensorglass._C`, and the functions that belong nowhere else.
#include <ATen/ATen.h>
#include <python/csrc/Answers.h>
#include <python/csrc/Autocast.h>
#include <python/csrc/Autograd.h>
#include <python/csrc/Compile.h>
#include <python/csrc/DataParallel.h>
#include <python/csrc/Devices.h>
#include <python/csrc/Distributed.h>
#include <python/csrc/DispatchMode.h>
#include <python/csrc/Expose.h>
#include <python/csrc/ExtensionApi.h>
#include <python/csrc/Formats.h>
#include <python/csrc/ForwardMode.h>
#include <python/csrc/Interchange.h>
#include <python/csrc/Library.h>
#include <python/csrc/Modes.h>
#include <python/csrc/NestedLists.h>
#include <python/csrc/Operator.h>
#include <python/csrc/Overrides.h>
#include <python/csrc/SavedTensors.h>
#include <python/csrc/SharedMemory.h>
#include <python/csrc/Subclasses.h>
#include <python/csrc/TensorMethods.h>
#include <python/csrc/Tracing.h>
#include <python/csrc/Transforms.h>
#include <torch/detail/Idx.h>

namespace glass::python {
namespace {

// These references are kept for as long as the process lives.
void set_package(PyObject* parts) {
  const auto object = [&](const char* name) {
    return Ref::steal(PyMapping_GetItemString(parts, name)).release();
  };
  const auto type = [&](const char* name) { return reinterpret_cast<PyTypeObject*>(object(name)); };
  package() = {
      type("tensor"),        type("size"),         type("device"),      type("storage"),
      object("cpu"),         object("dtypes"),     object("layouts"),   object("memory_formats"),
      object("named_tuple"), object("node_class"), object("from_array")};
  adopt_tensor_class(package().tensor);
}

void set_print_options(std::optional<int64_t> precision, std::optional<int64_t> threshold,
                       std::optional<int64_t> edgeitems, std::optional<int64_t> linewidth,
                       std::optional<bool> sci_mode) {
  at::impl::PrintOptions options = at::impl::print_options();
  TORCH_CHECK_VALUE(
      precision.value_or(0) >= 0 && precision.value_or(0) <= 1000 && edgeitems.value_or(0) >= 0,
      "set_printoptions: precision should be from 0 to 1000, and edgeitems not negative");
  options.precision = static_cast<int>(precision.value_or(options.precision));
  options.threshold = threshold.value_or(options.threshold);
  options.edgeitems = std::min<int64_t>(edgeitems.value_or(options.edgeitems), INT32_MAX);
  options.linewidth = linewidth.value_or(options.linewidth);
  options.sci_mode = sci_mode;
  at::impl::print_options() = options;
}

PyMethodDef* module_functions() {
  using Int = std::optional<int64_t>;
  static PyMethodDef functions[] = {
      function("_set_package", nullptr, [](PyObject* parts) { set_package(parts); }),
      function("_tensor_from_data", nullptr,
               [](PyObject* data, std::optional<c10::ScalarType> dtype) {
                 return tensor_from_data(data, dtype);
               }),
      function("_parse_device", nullptr, [](c10::Device device) { return device.str(); }),
      function("_read_idx", nullptr,
               [](const std::string& path, int64_t rank) {
                 return torch::detail::read_idx(path, static_cast<int>(rank));
               }),
      function("_default_generator", nullptr, [] { return at::detail::getDefaultCPUGenerator(); }),
      function("get_default_dtype", "The dtype of `zeros(2)`, and of a Python float in a tensor.",
               [] { return c10::get_default_dtype_as_scalartype(); }),
      function(
          "set_default_dtype", "Changes the default dtype, which must be a real one.",
          [](c10::ScalarType dtype) { c10::set_default_dtype(c10::scalarTypeToTypeMeta(dtype)); }),
      function("get_num_threads", "How many threads a kernel may use.",
               [] { return at::get_num_threads(); }),
      function("set_num_threads", "Changes how many threads a kernel may use.",
               [](int64_t count) { at::set_num_threads(c10::Scalar(count).toInt()); }),
      function("_get_cpu_capability", nullptr, [] { return at::get_cpu_capability(); }),
      function("_print_options", nullptr,
               [] {
                 const auto& [precision, threshold, edgeitems, linewidth, sci_mode] =
                     at::impl::print_options();
                 const Ref values[] = {to_python(precision), to_python(threshold),
                                       to_python(edgeitems), to_python(linewidth),
                                       sci_mode ? to_python(*sci_mode) : none()};
                 return tuple_of(std::span(values), [](const Ref& value) { return value; });
               }),
      function("_set_print_options", nullptr,
               [](Int precision, Int threshold, Int edgeitems, Int linewidth,
                  std::optional<bool> sci_mode) {
                 set_print_options(precision, threshold, edgeitems, linewidth, sci_mode);
               }),
      {}};
  return functions;
}

Ref make_module() {
  static PyModuleDef definition{PyModuleDef_HEAD_INIT,
                                "tensorglass._C",
                                "The core of TensorGlass.",
                                -1,
                                module_functions(),
                                nullptr,
                                nullptr,
                                nullptr,
                                nullptr};
  Ref module = Ref::steal(PyModule_Create(&definition));
  prepare_for_exit_and_fork();
  prepare_for_signals();
  prepare_tensor_type();
  check(PyModule_AddType(module, &tensor_base_type));
  check(PyModule_AddType(module, generator_type()));
  check(PyModule_AddObjectRef(module, "LinAlgError", linalg_error()));
  add_tensor_helpers(module);
  add_operators(module);
  add_overrides(module);
  add_autocast(module);
  add_autograd(module);
  add_modes(module);
  add_transforms(module);
  add_data_parallel(module);
  add_compile(module);
  add_distributed(module);
  add_devices(module);
  add_custom_functions(module);
  add_forward_mode(module);
  add_dispatch_modes(module);
  add_subclasses(module);
  add_library(module);
  add_extension_api(module);
  add_saved_tensors(module);
  add_formats(module);
  add_tracing(module);
  add_answers(module);
  add_interchange(module);
  add_shared_memory(module);
  return module;
}

}  // namespace
}  // namespace glass::python

PyMODINIT_FUNC PyInit__C() {  // NOLINT(bugprone-reserved-identifier): CPython chooses the name
  return glass::python::guarded([] { return glass::python::make_module(); });
}
