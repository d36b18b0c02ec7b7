#include <glass/impl/Costs.h>
#include <glass/impl/Describe.h>
#include <glass/impl/ModuleTotals.h>

#include <algorithm>
#include <cstdio>

namespace glass::impl {
namespace {

// Such as "12.3 ms": `count` in the first of `units` in which it is under 1000.
std::string scaled(int64_t count, std::initializer_list<const char*> units) {
  auto value = static_cast<double>(count);
  const char* const* unit = units.begin();
  for (; value >= 999.95 && unit + 1 != units.end(); ++unit) value /= 1000;
  std::array<char, 48> text{};
  std::snprintf(text.data(), text.size(), unit == units.begin() ? "%.0f%s" : "%.1f%s", value,
                *unit);
  return text.data();
}

// The first column is aligned to the left and the others to the right. An empty one is left out.
std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (size_t c = 0; c < widths.size(); ++c) {
    for (size_t r = 1; r < rows.size(); ++r) widths[c] = std::max(widths[c], rows[r][c].size());
    if (widths[c] > 0) widths[c] = std::max(widths[c], rows[0][c].size());
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    text.append(row[0]).append(widths[0] - row[0].size(), ' ');
    for (size_t c = 1; c < row.size(); ++c) {
      if (widths[c] > 0) text.append(2 + widths[c] - row[c].size(), ' ').append(row[c]);
    }
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace

size_t ModuleTotals::index_of(const std::string& path) {
  if (path.empty()) return kNoModule;
  // From the top down, so that a parent has a lower index than its children.
  if (const auto known = indices_.find(path); known != indices_.end()) return known->second;
  size_t parent = kNoModule;
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('.', end + 1);
    const auto [known, is_new] = indices_.try_emplace(path.substr(0, end), modules_.size());
    if (is_new) {
      modules_[parent].children.push_back(modules_.size());
      modules_.push_back(
          {known->first, parent == kNoModule ? 0 : modules_[parent].depth + 1, parent});
    }
    parent = known->second;
  }
  return parent;
}

void ModuleTotals::add(const Event& event) {
  const std::string &kind = event.kind, &phase = event["phase"].text();
  const size_t index =
      phase == "optimizer" && kind != "role" ? kOptimizer : index_of(event["module"].text());
  Totals& totals = modules_[index].own;

  // Time is taken from the enclosing call and given to this one, so none is counted twice.
  Clock clock = event.parent && *event.parent < clocks_.size() ? clocks_[*event.parent] : Clock{};
  if (kind == "op" || kind == "node_run" || kind == "segment") {
    const int64_t took = event.duration_ns.value_or(0);
    if (clock.is_running) modules_[clock.module].own[clock.total] -= took;
    clock = {index, phase == "backward" ? Backward : Forward, true};
    totals[clock.total] += took;
  }
  clocks_.push_back(clock);

  if (kind == "op") {
    totals[Flops] += event["flops"].integer();
    totals[Traffic] += event["traffic"].integer();
  } else if (kind == "work") {
    totals[Device] += event.duration_ns.value_or(0);
  } else if (kind == "storage_new" || kind == "storage_grow") {
    const int64_t bytes = event["bytes"].integer() - event["old_bytes"].integer();
    totals[Allocated] += bytes;
    totals[Saved] += event["role"].text() == "activation" ? bytes : 0;
  } else if (kind == "role" && event["role"].text() == "parameter") {
    if (parameters_.insert(event["target"]["tensor"].integer()).second)
      totals[Parameters] += bytes_of(event["target"]);
  } else if (kind == "module") {
    ++modules_[index].calls;
    modules_[index].type = event["type"].text();
  }
}

std::vector<size_t> ModuleTotals::parents_first() const {
  std::vector<size_t> order;
  const std::vector<size_t>& roots = modules_[kNoModule].children;
  for (std::vector<size_t> pending(roots.rbegin(), roots.rend()); !pending.empty();) {
    order.push_back(pending.back());
    pending.pop_back();
    const std::vector<size_t>& children = modules_[order.back()].children;
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return order;
}

std::vector<ModuleTotals::Totals> ModuleTotals::with_those_below() const {
  std::vector<Totals> sums(modules_.size());
  for (size_t i = modules_.size(); i-- > 0;) {
    for (size_t t = 0; t < sums[i].size(); ++t) {
      sums[i][t] += modules_[i].own[t];
      if (modules_[i].parent != kNoModule) sums[modules_[i].parent][t] += sums[i][t];
    }
  }
  return sums;
}

Value ModuleTotals::rows() const {
  static constexpr const char* kKeys[] = {"forward_ns", "backward_ns", "device_ns", "flops",
                                          "traffic",    "allocated",   "saved",     "parameters"};
  const std::vector<Totals> sums = with_those_below();
  std::vector<Value> rows;
  for (const size_t i : parents_first()) {
    std::vector<Field> row{{"path", {modules_[i].path}}};
    if (!modules_[i].type.empty()) row.push_back({"type", {modules_[i].type}});
    row.push_back({"calls", {modules_[i].calls}});
    for (size_t t = 0; t < sums[i].size(); ++t) row.push_back({kKeys[t], {sums[i][t]}});
    rows.push_back({std::move(row)});
  }
  return rows.empty() ? Value() : Value{std::move(rows)};
}

std::string ModuleTotals::table(int depth) const {
  std::vector<size_t> order = parents_first();
  if (order.empty()) return "No event of this trace belongs to a module.\n";
  order.insert(order.end(), {kOptimizer, kNoModule});
  const std::vector<Totals> sums = with_those_below();

  std::vector<std::vector<std::string>> rows{{"module", "calls", "forward", "backward", "device",
                                              "FLOPs", "traffic", "allocated", "saved",
                                              "parameters"}};
  for (const size_t i : order) {
    const Module& module = modules_[i];
    if ((depth >= 0 && module.depth > depth) || (i <= kOptimizer && sums[i] == Totals{})) continue;
    const std::string name = module.path.substr(module.path.rfind('.') + 1);
    std::vector<std::string>& row = rows.emplace_back();
    row.push_back(std::string(2 * static_cast<size_t>(module.depth), ' ') + printable(name));
    if (!module.type.empty() && module.type != name) row[0] += " (" + printable(module.type) + ")";
    row.push_back(module.calls > 0 ? std::to_string(module.calls) : "");
    for (size_t t = 0; t < sums[i].size(); ++t) {
      const int64_t sum = sums[i][t];
      row.push_back(sum <= 0      ? ""
                    : t <= Device ? scaled(sum, {" ns", " us", " ms", " s"})
                    : t == Flops  ? scaled(sum, {"", " K", " M", " G", " T", " P"})
                                  : bytes_text(sum));
    }
  }
  return aligned(rows);
}

std::string module_table(const std::vector<Event>& events, int depth) {
  ModuleTotals totals;
  for (const Event& event : events) totals.add(event);
  return totals.table(depth);
}

}  // namespace glass::impl
