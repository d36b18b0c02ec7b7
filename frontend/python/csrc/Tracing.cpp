#include <c10/trace/CallSite.h>
#include <glass/Explain.h>
#include <glass/Trace.h>
#include <glass/impl/Environment.h>
#include <glass/impl/JsonWriter.h>
#include <glass/impl/Paths.h>
#include <glass/impl/Signals.h>
#include <glass/impl/TraceFile.h>
#include <python/csrc/Expose.h>
#include <python/csrc/Tracing.h>
// Before 3.11 this declares what Python.h does not.
#include <frameobject.h>

namespace trace = c10::impl::trace;

namespace glass::python {
namespace {

using trace::Entry;
using trace::Span;

// Frames from files in this folder are ours, and not the user's.
constinit const char* package_folder = "";

bool add_python_site(Entry& entry) {
  // A thread that Python did not start has its site in C++.
  if (Py_IsInitialized() == 0 || PyGILState_GetThisThreadState() == nullptr) return false;
  const WithGil gil;
  for (PyFrameObject* frame = PyThreadState_GetFrame(PyThreadState_Get()); frame != nullptr;) {
    const Ref held = Ref::steal(reinterpret_cast<PyObject*>(frame));
    PyCodeObject* code = PyFrame_GetCode(frame);
    const Ref held_code = Ref::steal(reinterpret_cast<PyObject*>(code));
    const std::string_view file = lenient_text(code->co_filename);
    if (!file.starts_with(package_folder)) {
      entry.open_object("site").add("file", file).add("line", PyFrame_GetLineNumber(frame));
      entry.add("function", lenient_text(code->co_name)).close();
      break;
    }
    frame = PyFrame_GetBack(frame);
  }
  return true;
}

// A path comes as the bytes of os.fsencode().
std::string path_from(PyObject* bytes) {
  char* first = nullptr;
  Py_ssize_t size = 0;
  check(PyBytes_AsStringAndSize(bytes, &first, &size));
  return {first, static_cast<size_t>(size)};
}

// The tensor inside the object itself, since a copy of the handle would show in its count.
const at::Tensor& tensor_in(PyObject* object) {
  TORCH_CHECK_TYPE(is_tensor(object), "expected a Tensor, not ", type_name(object));
  return unwrap(object);
}

TraceOptions options_from(PyObject* path, PyObject* layers, bool counts, int64_t most_events,
                          const std::string& steps, bool values) {
  TORCH_CHECK_VALUE(most_events >= 0, "a trace cannot keep ", most_events, " events");
  TraceOptions options{path_from(path), {},    counts, static_cast<size_t>(most_events),
                       steps,           values};
  for (PyObject* layer : Items(layers)) options.layers.push_back(from_python<std::string>(layer));
  return options;
}

// `description` is the layer, the kind, the name, and a dict of whole numbers and texts.
Entry entry_from(PyObject* description) {
  const Items items(description);
  const auto parts = items.span();
  TORCH_CHECK_TYPE(parts.size() == 4 && PyDict_Check(parts[3]), "that describes no event");
  const impl::LayerMask layer = impl::layers_named({from_python<std::string>(parts[0])});
  Entry entry(static_cast<trace::Layer>(std::countr_zero(layer)),
              from_python<std::string>(parts[1]), lenient_text(parts[2]), {});
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(parts[3], &position, &key, &value) != 0;) {
    if (PyUnicode_Check(value)) {
      entry.add(from_python<std::string>(key), from_python<std::string>(value));
    } else if (value != Py_None) {
      entry.add(from_python<std::string>(key), from_python<int64_t>(value));
    }
  }
  return entry;
}

Graph graph_from(PyObject* tensor, PyObject* names, const std::vector<at::Tensor>& named) {
  const Items texts(names);
  std::vector<std::pair<std::string, at::Tensor>> pairs;
  for (size_t i = 0; i < std::min(named.size(), texts.span().size()); ++i)
    pairs.emplace_back(from_python<std::string>(texts.span()[i]), named[i]);
  return graph(tensor_in(tensor), pairs);
}

std::string who_holds(const Trace& trace, PyObject* subject) {
  if (subject == Py_None) return trace.who_holds();
  if (PyUnicode_Check(subject)) return trace.who_holds(from_python<std::string>(subject));
  if (PyLong_Check(subject)) return trace.who_holds(from_python<int64_t>(subject));
  return trace.who_holds(tensor_in(subject));
}

PyMethodDef* recording_functions() {
  static PyMethodDef functions[] = {
      function("_trace_set_program", nullptr,
               [](const std::string& folder, const std::string& program, PyObject* program_folder) {
                 impl::note_program_folder(path_from(program_folder));
                 package_folder = trace::intern(folder);
                 impl::set_program_name(program);
                 trace::set_interpreter_site_capture(add_python_site);
               }),
      function("_trace_enabled", nullptr, [] { return trace::enabled(); }),
      function("_trace_start", nullptr,
               [](PyObject* path, PyObject* layers, bool counts, int64_t most,
                  const std::string& steps, bool values) {
                 return into_capsule(std::make_unique<Trace>(
                     options_from(path, layers, counts, most, steps, values)));
               }),
      function("_trace_until_exit", nullptr,
               [](PyObject* path, PyObject* layers, bool counts, int64_t most,
                  const std::string& steps, bool values) {
                 impl::trace_until_exit(options_from(path, layers, counts, most, steps, values));
               }),
      function("_trace_stop", nullptr, [](PyObject* trace) { inside<Trace>(trace).stop(); }),
      function("_trace_finish_all", nullptr,
               [](const std::string& failure) {
                 impl::yield_to_signal();
                 impl::finish_all_tapes(failure, impl::Measuring::IfNeeded);
               }),
      function("_trace_label", nullptr,
               [](PyObject* tensor, const std::string& name) { label(tensor_in(tensor), name); }),
      function("_trace_note", nullptr,
               [](const std::string& text, PyObject* about, const std::string& panel) {
                 about == Py_None ? note(text, panel) : note(text, tensor_in(about), panel);
               }),
      function("_trace_open", nullptr,
               [](PyObject* description) {
                 auto span = std::make_unique<Span>();
                 span->open(entry_from(description).add_call_site());
                 return into_capsule(std::move(span));
               }),
      function("_trace_close", nullptr,
               [](PyObject* span, bool failed) {
                 Entry more;
                 inside<Span>(span).finish(failed ? more.add("failed", true) : more);
               }),
      function("_trace_interval", nullptr,
               [](PyObject* description, const std::string& lane, int64_t start, int64_t end) {
                 trace::record_interval(entry_from(description), lane, start, end);
               }),
      {}};
  return functions;
}

PyMethodDef* reading_functions() {
  static PyMethodDef functions[] = {
      function("_trace_dropped", nullptr, [](PyObject* t) { return inside<Trace>(t).dropped(); }),
      function("_trace_text", nullptr,
               [](PyObject* t, bool in_full) {
                 return inside<Trace>(t).text(in_full ? Detail::Full : Detail::Outline);
               }),
      function("_trace_json", nullptr, [](PyObject* t) { return inside<Trace>(t).json(); }),
      function("_trace_own_json", nullptr,
               [](PyObject* t) {
                 std::string text;
                 impl::write_json(
                     inside<Trace>(t).tape(), [&](std::string_view piece) { text += piece; },
                     impl::Measuring::IfNeeded, impl::Audience::ThisProgram);
                 return text;
               }),
      function("_trace_kept", nullptr, [](PyObject* t) { return inside<Trace>(t).kept(); }),
      function("_trace_modules", nullptr,
               [](PyObject* t, int64_t depth) {
                 return inside<Trace>(t).modules(
                     static_cast<int>(std::min<int64_t>(depth, INT_MAX)));
               }),
      function("_trace_html", nullptr, [](PyObject* t) { return inside<Trace>(t).html(); }),
      function("_trace_save", nullptr,
               [](PyObject* t, PyObject* path) { inside<Trace>(t).save(path_from(path)); }),
      function("_trace_copies", nullptr, [](PyObject* t) { return inside<Trace>(t).copies(); }),
      function("_trace_why_dtype", nullptr,
               [](PyObject* t, PyObject* subject) {
                 const Trace& trace = inside<Trace>(t);
                 return PyUnicode_Check(subject)
                            ? trace.why_dtype(from_python<std::string>(subject))
                            : trace.why_dtype(tensor_in(subject));
               }),
      function("_trace_who_holds", nullptr,
               [](PyObject* t, PyObject* subject) { return who_holds(inside<Trace>(t), subject); }),
      function("_trace_saved_memory", nullptr,
               [](PyObject* t) { return inside<Trace>(t).saved_memory(); }),
      function("_explain", nullptr, [](PyObject* tensor) { return explain(tensor_in(tensor)); }),
      function("_graph", nullptr,
               [](PyObject* tensor, PyObject* names, const std::vector<at::Tensor>& named) {
                 return into_capsule(std::make_unique<Graph>(graph_from(tensor, names, named)));
               }),
      function("_graph_dot", nullptr, [](PyObject* g) { return inside<Graph>(g).dot(); }),
      function("_graph_svg", nullptr, [](PyObject* g) { return inside<Graph>(g).svg(); }),
      function("_graph_save", nullptr,
               [](PyObject* g, PyObject* path) { inside<Graph>(g).save(path_from(path)); }),
      {}};
  return functions;
}

}  // namespace

std::string_view lenient_text(PyObject* text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text, &size);
  if (bytes != nullptr) return {bytes, static_cast<size_t>(size)};
  PyErr_Clear();
  return "?";
}

void add_tracing(PyObject* module) {
  add_trace_reports(module);
  check(PyModule_AddFunctions(module, recording_functions()));
  check(PyModule_AddFunctions(module, reading_functions()));
}

}  // namespace glass::python
