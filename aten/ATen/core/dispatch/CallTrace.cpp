#include <ATen/TraceValues.h>
#include <ATen/core/dispatch/CallTrace.h>
#include <ATen/core/dispatch/Registry.h>
#include <c10/trace/CallSite.h>
#include <c10/trace/Layers.h>
#include <c10/util/FunctionRef.h>

namespace c10::impl {
namespace {

using trace::Entry;
using Tag = IValue::Tag;
using at::impl::Measured;

// How the tensors among some values are reported.
struct Manner {
  uint32_t own_handles;  // 1 if the values were boxed only to be reported.
  std::optional<Measured> measured{};
  bool small_only = false;
};

// What a primitive leaves for its return, while values are recorded. A thread runs one at a time.
struct RunningPrimitive {
  // Null once the thread is ending, when static objects may still call operators.
  static RunningPrimitive* get() {
    if (is_gone) return nullptr;
    thread_local RunningPrimitive instance;
    return &instance;
  }
  ~RunningPrimitive() { is_gone = true; }

  Manner results{0};
  std::vector<weak_intrusive_ptr<TensorImpl, UndefinedTensorImpl>> written;
  static inline thread_local bool is_gone = false;
};

void add_value(Entry& entry, std::string_view key, const IValue& value, const Manner& manner) {
  const auto add_tensor = [&](std::string_view name, const at::Tensor& tensor) {
    entry.add(name, *tensor.unsafeGetTensorImpl(), manner.own_handles);
    if (manner.measured && tensor.defined() &&
        (!manner.small_only || tensor.numel() <= at::impl::kMostShownElements))
      at::impl::add_values(entry, tensor, *manner.measured);
  };
  switch (value.tag()) {
    case Tag::None: entry.add_null(key); return;
    case Tag::Bool: entry.add(key, value.toBool()); return;
    case Tag::Int: entry.add(key, value.toInt()); return;
    case Tag::Double: entry.add(key, value.toDouble()); return;
    case Tag::UInt:
    case Tag::ComplexDouble: entry.add(key, str(value)); return;
    case Tag::Device: entry.add(key, value.toDevice()); return;
    case Tag::Tensor: add_tensor(key, value.toTensor()); return;
    case Tag::String: entry.add(key, value.toStringRef()); return;
    case Tag::IntList: entry.add(key, value.toIntList()); return;
    case Tag::DoubleList:
      entry.open_list(key);
      for (const double item : value.toDoubleVector()) entry.add("", item);
      break;
    case Tag::BoolList:
      entry.open_list(key);
      for (const bool item : value.toBoolList()) entry.add("", item);
      break;
    case Tag::GenericList:
      entry.open_list(key);
      for (const IValue& item : value.toListRef()) add_value(entry, "", item, manner);
      break;
    case Tag::TensorList:
      entry.open_list(key);
      for (const at::Tensor& item : value.toTensorList()) add_tensor("", item);
      break;
    case Tag::OptionalTensorList:
      entry.open_list(key);
      for (const std::optional<at::Tensor>& item : value.toOptionalTensorList()) {
        item ? add_tensor("", *item) : void(entry.add_null(""));
      }
      break;
    default: entry.add(key, value.tagKind()); return;
  }
  entry.close();
}

bool is_default(const Argument& argument, const IValue& value) {
  const std::optional<IValue>& standard = argument.default_value();
  if (!standard) return false;
  if (standard->isScalar() && value.isScalar())
    return standard->toComplexDouble() == value.toComplexDouble();
  if (standard->isString() && value.isString())
    return standard->toStringRef() == value.toStringRef();
  return standard->isNone() && value.isNone();
}

// A dtype, layout or format is boxed as a bare number, so the schema says how to show it.
void add_argument(Entry& entry, const Argument& argument, const IValue& value,
                  const Manner& manner) {
  using Kind = SchemaType::Kind;
  if (argument.kwarg_only() && is_default(argument, value)) return;
  switch (value.isInt() ? argument.schema_type().kind : Kind::Tensor) {
    case Kind::ScalarType: entry.add(argument.name(), value.toScalarType()); break;
    case Kind::Layout: entry.add(argument.name(), str(value.toLayout())); break;
    case Kind::MemoryFormat: entry.add(argument.name(), str(value.toMemoryFormat())); break;
    default: add_value(entry, argument.name(), value, manner);
  }
}

// [primitive]
// Whether a call does work itself. A composite only makes other calls, and autocast, a transform or
// a mode makes the same call again with other tensors.
bool is_primitive(const OperatorEntry& op, DispatchKeySet keys) {
  constexpr DispatchKeySet kCallAgain =
      autocast_dispatch_keyset |
      DispatchKeySet{DispatchKey::FuncTorchDynamicLayerFrontMode, DispatchKey::FuncTorchGradWrapper,
                     DispatchKey::FuncTorchBatched, DispatchKey::Python};
  if (trace::is_inside_primitive() || !(keys & kCallAgain).empty()) return false;
  const DispatchKey backend =
      toRuntimePerBackendFunctionalityKey(DispatchKey::Dense, keys.highestBackendKey());
  const char* origin = Registry::get().resolve(op, backend).origin;
  return origin == nullptr || std::string_view(origin) != "CompositeImplicitAutograd";
}
// [primitive]

// How a primitive's results are measured. Its arguments are measured if they are.
Manner manner_of_results(const OperatorEntry& op) {
  const bool leaves_garbage =
      op.builtin() != nullptr && (op.builtin()->tags.has(at::Tag::inplace_view) ||
                                  op.name().find("empty") != std::string_view::npos);
  if (leaves_garbage) return {0};
  const std::vector<Argument>& results = op.schema().returns();
  const bool is_view = !results.empty() && !results[0].schema_type().is_written &&
                       results[0].schema_type().text.find('(') != std::string::npos;
  return {0, is_view ? Measured::Operand : Measured::Result, /*small_only=*/is_view};
}

void note_written(RunningPrimitive& running, const IValue& value) {
  if (value.isTensor()) running.written.emplace_back(value.toTensor().getIntrusivePtr());
  if (!value.isTensorList()) return;
  for (const at::Tensor& tensor : value.toTensorList())
    running.written.emplace_back(tensor.getIntrusivePtr());
}

// `with_nth` shows one argument to the function that it is given.
using Show = function_ref<void(const IValue&)>;

void open_call(trace::Span& span, const OperatorEntry& op, DispatchKeySet from_tensors,
               trace::Source source, uint32_t own_handles,
               function_ref<void(size_t, Show)> with_nth) {
  if (!trace::enabled(trace::Layer::Operator)) return;
  const trace::UncountedScope uncounted;
  const DispatchKeySet keys = op.keys_for_call(from_tensors);
  const bool primitive = is_primitive(op, keys);
  RunningPrimitive* running =
      primitive && trace::enabled(trace::kValuesLayer) ? RunningPrimitive::get() : nullptr;
  Manner manner{own_handles};
  if (running != nullptr) {
    at::impl::report_late_values();
    running->written.clear();
    running->results = manner_of_results(op);
    if (running->results.measured)
      manner = {own_handles, Measured::Operand, running->results.small_only};
  }

  Entry entry(trace::Layer::Operator, "op", op.full_name(), source);
  entry.as_call().open_object("inputs");
  size_t index = 0;
  size_t positional = 0;
  for (const Argument& argument : op.schema().arguments()) {
    with_nth(index++, [&](const IValue& value) {
      add_argument(entry, argument, value, argument.is_out() ? Manner{own_handles} : manner);
      if (manner.measured && argument.schema_type().is_written) note_written(*running, value);
    });
    positional += !argument.kwarg_only();
  }
  entry.close().add("positional", positional).add("from_tensors", from_tensors);
  entry.add("included", local_keys.included_).add("excluded", local_keys.excluded_);
  entry.add("keys", keys);
  span.open(primitive ? entry.add("primitive", true) : entry);
  if (primitive && span.is_open()) trace::mark_primitive();
}

void close_call(trace::Span& span, uint32_t own_handles, size_t count,
                function_ref<void(size_t, Show)> with_nth) {
  if (!span.is_open()) return;
  const trace::UncountedScope uncounted;
  RunningPrimitive* running =
      trace::enabled(trace::kValuesLayer) && trace::is_innermost_call_primitive()
          ? RunningPrimitive::get()
          : nullptr;
  Manner manner = running != nullptr ? std::exchange(running->results, {0}) : Manner{0};
  manner.own_handles = own_handles;

  Entry entry;
  entry.open_list("outputs");
  for (size_t i = 0; i < count; ++i) {
    with_nth(i, [&](const IValue& value) {
      add_value(entry, "", value, manner);
      if (running == nullptr || !value.isTensor()) return;
      std::erase_if(running->written, [&](const auto& written) {
        return written.lock().get() == value.toTensor().unsafeGetTensorImpl();
      });
    });
  }
  entry.close();

  if (running != nullptr && !running->written.empty()) {
    manner.own_handles = 1;
    entry.open_list("written");
    for (const auto& written : std::exchange(running->written, {}))
      add_value(entry, "", at::Tensor(written.lock()), manner);
    entry.close();
  }
  span.finish(entry);
  if (running != nullptr) at::impl::report_late_values();
}

}  // namespace

CallSpan::CallSpan(const OperatorEntry& op, DispatchKeySet from_tensors, Borrowed arguments,
                   trace::Source source) {
  open_call(span_, op, from_tensors, source, 1, [&](size_t i, Show show) {
    const Boxable& borrowed = arguments.begin()[i];
    show(borrowed.box(borrowed.value));
  });
}

CallSpan::CallSpan(const OperatorEntry& op, DispatchKeySet from_tensors, ArrayRef<IValue> arguments,
                   trace::Source source) {
  open_call(span_, op, from_tensors, source, 0, [&](size_t i, Show show) { show(arguments[i]); });
}

void CallSpan::returned(Borrowed results) {
  close_call(span_, 1, results.size(), [&](size_t i, Show show) {
    const Boxable& borrowed = results.begin()[i];
    show(borrowed.box(borrowed.value));
  });
}

void CallSpan::returned_boxed(ArrayRef<IValue> results) {
  close_call(span_, 0, results.size(), [&](size_t i, Show show) { show(results[i]); });
}

KeySpan::KeySpan(const OperatorEntry& op, DispatchKeySet keys, trace::Source source) {
  if (!trace::enabled(trace::Layer::Dispatch)) return;
  const DispatchKey key = keys.highestPriorityTypeId();
  const char* origin = Registry::get().resolve(op, key).origin;
  Entry entry(trace::Layer::Dispatch, "key", toString(key), source);
  span_.open(entry.add("keys", keys).add("origin", origin != nullptr ? origin : "nothing"));
}

}  // namespace c10::impl
