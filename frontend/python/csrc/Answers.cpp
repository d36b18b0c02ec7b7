#include <c10/core/impl/OutOfMemory.h>
#include <glass/SavedTrace.h>
#include <glass/Trace.h>
#include <glass/answers/Answers.h>
#include <glass/answers/OutOfMemory.h>
#include <glass/viewer/Page.h>
#include <python/csrc/Answers.h>
#include <python/csrc/Expose.h>
#include <python/csrc/Tracing.h>

namespace glass::python {
namespace {

Ref both_forms(const Report& report) {
  return tuple_of(std::array{report.text(), report.json()},
                  [](const std::string& text) { return to_python(text); });
}

// A path comes as the bytes of os.fsencode().
std::string path_from(PyObject* bytes) {
  char* path = nullptr;
  check(PyBytes_AsStringAndSize(bytes, &path, nullptr));
  return path;
}

std::optional<double> real_from(PyObject* number) {
  if (number == Py_None) return std::nullopt;
  return check(PyFloat_AsDouble(number));
}

const SavedTrace& saved(PyObject* capsule) { return inside<SavedTrace>(capsule); }

std::string page_of(PyObject* capsule, PyObject* path, PyObject* more) {
  std::vector<std::string> answers = impl::standing_answers(saved(capsule).history());
  for (PyObject* answer : Items(more)) answers.push_back(from_python<std::string>(answer));
  return impl::viewer_page(impl::read_trace_json(path_from(path)), answers);
}

// Each of `rows` is a tensor, the number of its Role, and its module's path.
std::vector<impl::LiveTensor> live_tensors(PyObject* rows) {
  std::vector<impl::LiveTensor> tensors;
  for (PyObject* row : Items(rows)) {
    const Items items(row);
    const auto parts = items.span();
    tensors.push_back({unwrap(parts[0]), static_cast<impl::Role>(from_python<int64_t>(parts[1])),
                       from_python<std::string>(parts[2])});
  }
  return tensors;
}

PyMethodDef* answer_functions() {
  static PyMethodDef functions[] = {
      function("_saved_read", nullptr,
               [](PyObject* path) {
                 return into_capsule(std::make_unique<SavedTrace>(path_from(path)));
               }),
      function("_saved_from", nullptr,
               [](PyObject* trace) {
                 return into_capsule(std::make_unique<SavedTrace>(inside<Trace>(trace)));
               }),
      function("_saved_first_nan", nullptr,
               [](PyObject* t) { return both_forms(saved(t).first_nan()); }),
      function("_saved_peak_memory", nullptr,
               [](PyObject* t) { return both_forms(saved(t).peak_memory()); }),
      function("_saved_checkpoint_savings", nullptr,
               [](PyObject* t, const std::string& modules) {
                 return both_forms(saved(t).checkpoint_savings(modules));
               }),
      function("_saved_first_difference", nullptr,
               [](PyObject* t, PyObject* other, PyObject* tolerance) {
                 return both_forms(saved(t).first_difference(saved(other), real_from(tolerance)));
               }),
      function("_saved_slowdowns", nullptr,
               [](PyObject* t) { return both_forms(saved(t).slowdowns()); }),
      function("_saved_copies", nullptr, [](PyObject* t) { return saved(t).copies(); }),
      function("_saved_who_holds", nullptr, [](PyObject* t) { return saved(t).who_holds(); }),
      function("_saved_saved_memory", nullptr, [](PyObject* t) { return saved(t).saved_memory(); }),
      function("_saved_modules", nullptr,
               [](PyObject* t, int64_t depth) {
                 return saved(t).modules(static_cast<int>(std::min<int64_t>(depth, INT_MAX)));
               }),
      function("_saved_html", nullptr,
               [](PyObject* t, PyObject* path, PyObject* more) { return page_of(t, path, more); }),
      {}};
  return functions;
}

}  // namespace

void add_answers(PyObject* module) { check(PyModule_AddFunctions(module, answer_functions())); }

std::string with_memory_use(const c10::OutOfMemoryError& error) {
  const std::optional<c10::Device> device = c10::impl::take_undescribed_device();
  if (!device) return error.what();
  try {
    const Ref census = Ref::steal(PyImport_ImportModule("tensorglass._census"));
    const Ref rows = call(attribute(census, "live_tensors"), {});
    const std::string use = impl::live_memory_text(live_tensors(rows), *device);
    return use.empty() ? error.what() : c10::str(error.what(), "\n\n", use);
  } catch (const std::exception&) {  // The error matters more than its table.
    return error.what();
  }
}

}  // namespace glass::python
