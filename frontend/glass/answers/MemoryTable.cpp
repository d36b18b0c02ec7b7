#include <glass/answers/MemoryTable.h>
#include <glass/impl/Describe.h>

#include <numeric>

namespace glass::impl {
namespace {

constexpr const char* kHeadings[] = {"parameters",  "gradients",   "optimizer",
                                     "activations", "temporaries", "other"};
constexpr const char* kShares[] = {"parameters",  "gradients",   "optimizer state",
                                   "activations", "temporaries", "other tensors"};

}  // namespace

void MemoryTable::add(std::string_view path, Role role, int64_t bytes) {
  if (bytes == 0) return;
  constexpr int kDeepest = 32;
  Module* above = &modules_.at("");
  above->bytes[static_cast<size_t>(role)] += bytes;
  size_t end = 0;
  for (int depth = 0; depth < kDeepest && end < path.size(); ++depth) {
    end = path.find('.', end + 1);
    const auto [module, is_new] = modules_.try_emplace(std::string(path.substr(0, end)));
    if (is_new) above->children.push_back(module->first);
    above = &module->second;
    above->bytes[static_cast<size_t>(role)] += bytes;
  }
}

int64_t MemoryTable::total() const {
  const Bytes& bytes = modules_.at("").bytes;
  return std::reduce(bytes.begin(), bytes.end());
}

std::string MemoryTable::shares_text() const {
  std::vector<std::string> shares;
  for (size_t role = 0; role < std::size(kShares); ++role) {
    if (const int64_t bytes = modules_.at("").bytes[role]; bytes > 0)
      shares.push_back(bytes_text(bytes) + " of " + kShares[role]);
  }
  std::string text;
  for (size_t i = 0; i < shares.size(); ++i)
    text.append(i == 0 ? "" : i + 1 == shares.size() ? " and " : ", ").append(shares[i]);
  return text;
}

Table MemoryTable::table(std::string title) const {
  Table table{std::move(title), "module", {{"total", Table::Unit::Bytes}}, {}};
  for (const char* heading : kHeadings) table.columns.push_back({heading, Table::Unit::Bytes});
  add_rows(table, "", 0);
  return table;
}

void MemoryTable::add_rows(Table& table, const std::string& path, int depth) const {
  const Module& module = modules_.at(path);
  std::vector<int64_t> numbers{std::reduce(module.bytes.begin(), module.bytes.end())};
  for (const int64_t bytes : module.bytes) numbers.push_back(bytes);
  table.rows.push_back({path.empty() ? "all" : path, std::move(numbers), depth});
  for (const std::string& child : module.children) add_rows(table, child, depth + 1);
}

void Lifetimes::add(size_t begin, size_t end, int64_t bytes) {
  if (begin >= end || bytes == 0) return;
  changes_.emplace_back(begin, bytes);
  if (end != kNever) changes_.emplace_back(end, -bytes);
}

Lifetimes::Peak Lifetimes::peak() {
  std::ranges::sort(changes_);
  Peak peak;
  int64_t bytes = 0;
  for (const auto& [event, change] : changes_) {
    bytes += change;
    if (bytes > peak.bytes) peak = {bytes, event};
  }
  return peak;
}

size_t birth_of(const History::Storage& storage) {
  return storage.birth != nullptr ? storage.birth->id : 0;
}

size_t death_of(const History::Storage& storage) {
  return storage.death != nullptr ? storage.death->id : Lifetimes::kNever;
}

}  // namespace glass::impl
