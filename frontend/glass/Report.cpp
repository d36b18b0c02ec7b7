#include <c10/util/StringUtil.h>
#include <glass/Report.h>
#include <glass/impl/Describe.h>
#include <glass/impl/Escape.h>

#include <algorithm>
#include <ostream>

namespace glass {
namespace {

using c10::str;
using Cells = std::vector<std::string>;

// Text

std::string cell_text(int64_t number, Table::Unit unit) {
  if (number == 0) return "-";
  switch (unit) {
    case Table::Unit::Bytes: return impl::bytes_text(number);
    case Table::Unit::Nanoseconds: return impl::duration_text(number);
    default: return std::to_string(number);
  }
}

// The deepest level down to which the rows fit on a screen.
int depth_to_show(const Table& table, int64_t most_rows) {
  const auto rows_down_to = [&](int depth) {
    return std::ranges::count_if(table.rows, [&](const auto& row) { return row.depth <= depth; });
  };
  int depth = 1;
  while (rows_down_to(depth) < rows_down_to(depth + 1) && rows_down_to(depth + 1) <= most_rows)
    ++depth;
  return depth;
}

std::string table_text(const Table& table) {
  constexpr int64_t kMostRows = 44;
  const int depth = depth_to_show(table, kMostRows);
  std::vector<Cells> lines{{table.heading}};
  for (const Table::Column& column : table.columns) lines[0].push_back(column.name);
  int64_t left_out = 0;
  for (const Table::Row& row : table.rows) {
    if (row.depth > depth) continue;
    if (std::ssize(lines) > kMostRows) {
      ++left_out;
      continue;
    }
    Cells& cells = lines.emplace_back(1, std::string(2 * row.depth, ' ') + row.name);
    for (size_t i = 0; i < table.columns.size(); ++i)
      cells.push_back(cell_text(row.numbers.at(i), table.columns[i].unit));
  }

  std::vector<size_t> widths(lines[0].size());
  for (const Cells& cells : lines) {
    for (size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string text = table.title + ":\n";
  for (const Cells& cells : lines) {
    text.append("  ").append(impl::printable(cells[0])).append(widths[0] - cells[0].size(), ' ');
    for (size_t i = 1; i < cells.size(); ++i)
      text.append(widths[i] - cells[i].size() + 2, ' ').append(cells[i]);
    text += '\n';
  }
  return left_out == 0 ? text : str(text, "  and ", impl::counted(left_out, "more row"), "\n");
}

// JSON

std::string json_of(std::string_view text) {
  std::string json;
  impl::append_json_string(json, text);
  return json;
}

template <class Item, class Write>
std::string json_list(const std::vector<Item>& items, const Write& write) {
  std::string json;
  for (const Item& item : items) json.append(json.empty() ? "" : ",").append(write(item));
  return "[" + json + "]";
}

std::string finding_json(const Finding& finding) {
  std::string json = str(R"({"kind":)", json_of(finding.kind), R"(,"text":)", json_of(finding.text),
                         R"(,"details":)", json_list(finding.details, json_of));
  if (!finding.remedy.empty()) json += R"(,"remedy":)" + json_of(finding.remedy);
  if (finding.event) json += str(R"(,"event":)", *finding.event);
  if (!finding.module.empty()) json += R"(,"module":)" + json_of(finding.module);
  if (const Place& site = finding.site; !site.str().empty()) {
    json += str(R"(,"site":{"file":)", json_of(site.file), R"(,"line":)", site.line,
                R"(,"function":)", json_of(site.function), "}");
  }
  if (finding.bytes != 0) json += str(R"(,"bytes":)", finding.bytes);
  if (finding.ns != 0) json += str(R"(,"ns":)", finding.ns);
  if (finding.count != 0) json += str(R"(,"count":)", finding.count);
  return json + "}";
}

std::string table_json(const Table& table) {
  static constexpr const char* kUnits[] = {"bytes", "ns", "count"};
  std::string columns = R"({"unit":"text","name":)" + json_of(table.heading) + "}";
  for (const Table::Column& column : table.columns) {
    columns += str(R"(,{"unit":")", kUnits[static_cast<size_t>(column.unit)], R"(","name":)",
                   json_of(column.name), "}");
  }
  const auto row_json = [&](const Table::Row& row) {
    std::string json = R"({"cells":[)" + json_of(row.name);
    for (const int64_t number : row.numbers) json.append(",").append(std::to_string(number));
    json += str(R"(],"depth":)", row.depth);
    if (table.heading == "module" && row.depth > 0) json += R"(,"module":)" + json_of(row.name);
    return json + "}";
  };
  return str(R"({"title":)", json_of(table.title), R"(,"columns":[)", columns, R"(],"rows":)",
             json_list(table.rows, row_json), "}");
}

}  // namespace

std::string Report::text() const {
  using impl::printable;
  std::string text = printable(summary) + "\n";
  for (size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    const std::string number = findings.size() > 1 ? str(i + 1, ". ") : "";
    const std::string margin(std::max<size_t>(number.size(), 2), ' ');
    text += str("\n", number, printable(finding.text), "\n");
    for (const std::string& detail : finding.details) text += str(margin, printable(detail), "\n");
    if (!finding.remedy.empty()) text += str(margin, "Try: ", printable(finding.remedy), "\n");
  }
  for (const Table& table : tables) text.append("\n").append(table_text(table));
  if (!notes.empty()) text += '\n';
  for (const std::string& note : notes) text += str("(", printable(note), ")\n");
  return text;
}

std::string Report::json() const {
  return str(R"({"question":)", json_of(question), R"(,"title":)", json_of(title), R"(,"summary":)",
             json_of(summary), R"(,"findings":)", json_list(findings, finding_json),
             R"(,"tables":)", json_list(tables, table_json), R"(,"notes":)",
             json_list(notes, json_of), "}");
}

std::ostream& operator<<(std::ostream& out, const Report& report) { return out << report.text(); }

}  // namespace glass
