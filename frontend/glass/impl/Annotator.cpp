#include <c10/trace/Layers.h>
#include <glass/impl/Annotator.h>
#include <glass/impl/Costs.h>
#include <glass/impl/Describe.h>
#include <glass/impl/Fields.h>
#include <glass/impl/Roofline.h>

#include <cmath>

namespace glass::impl {
namespace {

using c10::impl::trace::kValuesLayer;
using c10::impl::trace::Layer;

// With no operand as large as this, a trace shows only overheads, and no roofline is measured.
constexpr int64_t kLargeElements = int64_t{1} << 16;

// The operand that says where a call ran, and in which dtype.
const Value* largest_tensor_in(const Event& op) {
  const Value* largest = nullptr;
  for_each_tensor(op.fields, [&](const Value& tensor) {
    if (largest == nullptr || elements_of(tensor) > elements_of(*largest)) largest = &tensor;
  });
  return largest;
}

}  // namespace

void Annotator::learn(const Event& event, const std::vector<Caller>& callers) {
  attribution_.learn(event, callers);
  roles_.learn(event);
  if (has(kValuesLayer)) measurements_.learn(event.fields);

  Row row = event.parent ? rows_[*event.parent] : Row{};
  if (event.kind == "op" && event["primitive"].truth() && !row.is_in_segment) {
    row.primitive = static_cast<int64_t>(event.id);
    note_large_operands(event);
  } else if (event.kind == "segment") {
    // It does the work of earlier calls, and none of the call that was waiting for it.
    row = {.is_in_segment = true};
  } else if (event.kind == "kernel" && !std::exchange(row.is_in_kernel, true)) {
    if (row.primitive >= 0 && event["device"].text() == "cpu")
      running_[event.id] = {row.primitive, event.time_ns};
  } else if (event.kind == "enqueue" && row.primitive >= 0) {
    queued_by_[{event["device"].text(), event["work"].integer()}] = row.primitive;
  } else if (event.kind == "work") {
    if (const auto queued = queued_by_.extract({event["device"].text(), event["work"].integer()}))
      running_[event.id] = {queued.mapped(), event.time_ns};
  }
  rows_.push_back(row);
}

void Annotator::learn(const Ending& ending) {
  if (const auto timed = running_.extract(ending.event))
    kernel_ns_[timed.mapped().primitive] += ending.time_ns - timed.mapped().start_ns;
  if (!has(kValuesLayer)) return;
  for (const Field& field : ending.fields) measurements_.learn(field.value);
}

void Annotator::note_large_operands(const Event& op) {
  const Value* largest = largest_tensor_in(op);
  if (largest != nullptr && elements_of(*largest) >= kLargeElements)
    large_.emplace(device_of(*largest), (*largest)["dtype"].text());
}

void Annotator::conclude(const Asides& asides, Measuring measuring) {
  asides_ = &asides;
  attribution_.conclude(asides);
  if (!has(Layer::Kernel)) large_.clear();
  for (const auto& [device, dtype] : large_) roofs_of(device, dtype, measuring);
}

void Annotator::add_costs(Event& op) const {
  if (op["outputs"].is_null()) return;  // It failed, or has not returned.
  const Cost cost = cost_of(op);
  if (cost.flops > 0) set_field(op.fields, "flops", {cost.flops});
  if (cost.traffic > 0) set_field(op.fields, "traffic", {cost.traffic});

  const auto took = kernel_ns_.find(static_cast<int64_t>(op.id));
  const Value* largest = largest_tensor_in(op);
  if (large_.empty() || cost.traffic == 0 || largest == nullptr || took == kernel_ns_.end()) return;
  const auto roofs = roofs_of(device_of(*largest), (*largest)["dtype"].text(), Measuring::Never);
  if (!roofs || took->second <= 0) return;
  // [roofline]
  const double computing = static_cast<double>(cost.flops) / roofs->flops;
  const double moving = static_cast<double>(cost.traffic) / roofs->bandwidth;
  const double nearness = std::max(computing, moving) / (1e-9 * static_cast<double>(took->second));
  // [roofline]
  set_field(op.fields, "roofline", {std::round(nearness * 1000) / 1000});
  set_field(op.fields, "bound", {std::string(computing > moving ? "compute" : "memory")});
}

void Annotator::annotate(Event& event) const {
  const Row& row = rows_[event.id];
  if (event.kind == "op") {
    if (row.is_in_segment) erase_field(event.fields, "primitive");
    if (!has(kValuesLayer)) erase_field(event.fields, "written");  // Another trace wanted it.
    if (event["primitive"].truth()) add_costs(event);
  }
  if (has(kValuesLayer)) {
    // Inside a primitive, a tensor may not yet hold what was measured afterwards.
    const bool is_settled =
        event.kind == "op" ? row.primitive < 0 && !row.is_in_segment : event.layer == "autograd";
    measurements_.fill_in(event.fields, *asides_, is_settled);
  }

  if (const std::string& module = attribution_.module_of(event.id); !module.empty())
    set_field(event.fields, "module", {module});
  if (const auto phase = attribution_.phase_of(event.id); phase != Attribution::Phase::Forward) {
    const bool is_backward = phase == Attribution::Phase::Backward;
    set_field(event.fields, "phase", {std::string(is_backward ? "backward" : "optimizer")});
  }
  roles_.annotate(event, *asides_, attribution_);
}

}  // namespace glass::impl
