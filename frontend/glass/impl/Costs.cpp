#include <ATen/core/dispatch/Dispatcher.h>
#include <glass/impl/Costs.h>
#include <glass/impl/Describe.h>
#include <glass/impl/Fields.h>

#include <algorithm>
#include <map>
#include <set>

namespace glass::impl {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// Counting from the end if `dim` is negative; 1 if there is no such dimension.
int64_t size_of(const Value& tensor, int64_t dim) {
  const std::vector<Value>& sizes = tensor["sizes"].items();
  if (dim < 0) dim += std::ssize(sizes);
  return dim >= 0 && dim < std::ssize(sizes) ? sizes[dim].integer() : 1;
}

int64_t elements_but(const Value& tensor, int64_t dim) {
  return elements_of(tensor) / std::max<int64_t>(size_of(tensor, dim), 1);
}

// The operators whose arithmetic is more than a few steps for each element. Nothing for the others.
std::optional<int64_t> product_flops(std::string_view name, const Event& op) {
  const Value& inputs = op["inputs"];
  const auto nth = [&](size_t i) -> const Value& { return inputs.fields().at(i).value; };

  // [product]
  // [.., n, k] @ [.., k, m]: each element of the left meets one row of the right.
  if (is_one_of(name, {"mm", "bmm", "_int_mm", "_scaled_mm"}))
    return 2 * elements_of(nth(0)) * size_of(nth(1), -1);
  if (is_one_of(name, {"addmm", "baddbmm", "addbmm"}))
    return 2 * elements_of(nth(1)) * size_of(nth(2), -1);
  // [product]
  if (is_one_of(name, {"mv", "dot", "vdot"})) return 2 * elements_of(nth(0));
  if (name == "addmv") return 2 * elements_of(nth(1));

  // The whole weight is applied once at each place of the smaller side. The gradients of the input
  // and of the weight each cost that again.
  if (name == "convolution" || name == "convolution_backward") {
    const bool is_backward = name != "convolution";
    const Value& output = is_backward ? inputs["grad_output"] : op["outputs"].items().at(0);
    const int64_t places = elements_but(inputs["transposed"].truth() ? inputs["input"] : output, 1);
    const std::vector<Value>& wanted = inputs["output_mask"].items();
    const int times = is_backward ? int{wanted.at(0).truth()} + int{wanted.at(1).truth()} : 1;
    return 2 * places * elements_of(inputs["weight"]) * times;
  }

  // Attention is the scores and their product with the values. Backward has the scores again, and
  // two gradients for each product. A causal mask is not counted off.
  if (name.find("attention") != std::string_view::npos && !inputs["key"].is_null()) {
    const int64_t scores = elements_but(inputs["query"], -1) * size_of(inputs["key"], -2);
    const int64_t depth = size_of(inputs["query"], -1), width = size_of(inputs["value"], -1);
    return 2 * scores * (name.ends_with("_backward") ? 3 * depth + 2 * width : depth + width);
  }
  return std::nullopt;
}

std::optional<c10::ScalarType> dtype_of(const Value& tensor) {
#define GLASS_DTYPE_ROW(type, name, number, python) {#name, c10::ScalarType::name},
  static const auto* const by_name = new std::map<std::string, c10::ScalarType, std::less<>>{
      C10_FORALL_ANY_DTYPES(GLASS_DTYPE_ROW)};
#undef GLASS_DTYPE_ROW
  const auto found = by_name->find(tensor["dtype"].text());
  return found != by_name->end() ? std::optional(found->second) : std::nullopt;
}

// What the schema says of an operator.
struct Traits {
  bool changes_only_geometry = false;
  std::vector<std::string> written{};  // The names of the arguments that it writes,
  std::vector<std::string> unread{};   // and of those that it only writes.
};

Traits traits_of(const std::string& full_name) {
  const size_t dot = std::min(full_name.find('.'), full_name.size());
  const auto op = c10::Dispatcher::singleton().findSchema(
      {full_name.substr(0, dot), full_name.substr(std::min(dot + 1, full_name.size()))});
  Traits traits;
  if (!op) return traits;
  traits.changes_only_geometry = op->hasTag(at::Tag::inplace_view);
  for (const c10::Argument& argument : op->schema().arguments()) {
    if (argument.schema_type().is_written) traits.written.push_back(argument.name());
    if (argument.is_out()) traits.unread.push_back(argument.name());
  }
  return traits;
}

bool holds(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

int64_t bytes_of(const Value& tensor) {
  const std::optional<c10::ScalarType> dtype = dtype_of(tensor);
  if (!dtype || tensor["bytes"].integer() == 0 || tensor["number"].truth()) return 0;
  const std::vector<Value>&sizes = tensor["sizes"].items(), &strides = tensor["strides"].items();
  auto bytes = static_cast<int64_t>(c10::elementSize(*dtype));
  for (size_t d = 0; d < sizes.size(); ++d)
    bytes *=
        strides[d].integer() == 0 ? std::min<int64_t>(sizes[d].integer(), 1) : sizes[d].integer();
  return std::min(bytes, tensor["bytes"].integer());
}

Cost cost_of(const Event& op) {
  std::string_view name = op.name;
  name = name.substr(0, name.find('.'));
  const bool is_ours = name.starts_with("aten::");
  if (is_ours) name.remove_prefix(6);
  const Traits traits = traits_of(op.name);
  if (traits.changes_only_geometry || (is_ours && name.find("empty") != std::string_view::npos))
    return {};

  // Each operand is read once and each result is written once, unless it is a view of an operand.
  int64_t read = 0, written = 0, elements = 0;
  bool is_floating = false, is_unknown = false;
  std::set<int64_t> tensors, storages;
  const auto count = [&](const Value& tensor) {
    const std::optional<c10::ScalarType> dtype = dtype_of(tensor);
    is_floating |= dtype && (c10::isFloatingType(*dtype) || c10::isComplexType(*dtype));
    // The sizes of a meta or a sparse tensor say nothing of the work.
    is_unknown |= tensor["device"].text() == "meta" || tensor["storage"].integer() == 0;
    return bytes_of(tensor);
  };
  const bool overwrites = is_one_of(name, {"copy_", "fill_", "zero_", "uniform_", "normal_"});
  const bool takes_only_sizes = name.ends_with("_like") || name.starts_with("new_");
  for (const Field& input : op["inputs"].fields()) {
    const bool is_written = holds(traits.written, input.key);
    const bool is_read =
        !takes_only_sizes && !(is_written && (overwrites || holds(traits.unread, input.key)));
    int64_t own_elements = 0;
    for_each_tensor(input.value, [&](const Value& tensor) {
      storages.insert(tensor["storage"].integer());
      own_elements += elements_of(tensor);
      if (!tensors.insert(tensor["tensor"].integer()).second) return;
      read += is_read ? count(tensor) : 0;
      written += is_written ? count(tensor) : 0;
    });
    elements = std::max(elements, own_elements);
  }
  bool is_view = false;
  for_each_tensor(op["outputs"], [&](const Value& tensor) {
    const bool is_new = !storages.contains(tensor["storage"].integer());
    is_view |= !is_new && traits.written.empty();
    written += is_new ? count(tensor) : 0;
    elements = std::max(elements, elements_of(tensor));
  });
  if (is_unknown || (is_view && written == 0)) return {};

  // These read only the elements that they pick.
  if (is_one_of(name, {"embedding", "index", "index_select", "gather", "take"}))
    return {0, written + std::min(read, written)};
  if (name.ends_with('_')) name.remove_suffix(1);
  if (const auto flops = is_ours ? product_flops(name, op) : std::nullopt)
    return {*flops, read + written};
  const bool only_moves =
      read == 0 || is_one_of(name, {"copy", "clone", "_to_copy", "cat", "stack"});
  return {is_floating && !only_moves ? elements : 0, read + written};
}

}  // namespace glass::impl
