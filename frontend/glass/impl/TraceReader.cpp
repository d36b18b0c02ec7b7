// The parser reports each token as it comes, and an event is made as soon as its object closes. So
// there is never a tree of the whole file beside the events.
#include <c10/util/Exception.h>
#include <glass/impl/Fields.h>
#include <glass/impl/JsonWriter.h>
#include <glass/impl/TraceReader.h>
#include <glass/viewer/Page.h>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

namespace glass::impl {
namespace {

using Json = nlohmann::json;

// Takes a field out of an object, and gives null if there is none.
Value take(Value& object, std::string_view key) {
  if (object.fields().empty()) return {};
  std::vector<Field>& fields = fields_of(object);
  const auto found = std::ranges::find(fields, key, &Field::key);
  if (found == fields.end()) return {};
  Value value = std::move(found->value);
  fields.erase(found);
  return value;
}

class Reader final : public nlohmann::json_sax<Json> {
 public:
  explicit Reader(const std::string& path) : path_(path) {}

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add({value}); }
  bool number_integer(int64_t value) override { return add({value}); }
  bool number_unsigned(uint64_t value) override { return add({static_cast<int64_t>(value)}); }
  bool number_float(double value, const std::string& /*text*/) override { return add({value}); }
  bool string(std::string& value) override { return add({value}); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return open({std::vector<Field>()}); }
  bool start_array(size_t /*size*/) override { return open({std::vector<Value>()}); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(std::string& key) override {
    fields_of(open_.back()).push_back({key, {}});
    return true;
  }
  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    expect(false, c10::str("its JSON is broken or cut short at byte ", position));
    return false;
  }

  Record finish() {
    const Value& other = document_["otherData"];
    expect(other["format"].text() == "tensorglass-trace", "it is JSON of some other kind");
    const int64_t version = other["version"].integer();
    expect(version >= 1 && version <= kTraceFormatVersion,
           c10::str("it is of version ", version, ", and this release reads versions 1 to ",
                    kTraceFormatVersion));
    const std::vector<Value>& sites = other["sites"].items();
    for (const auto& [id, index] : sites_) {
      expect(index >= 0 && index < std::ssize(sites), "an event's site is not in its table");
      const Value& site = sites[index];
      events_[id].site = {site["file"].text(), static_cast<int>(site["line"].integer()),
                          site["function"].text()};
    }
    Provenance provenance{.dropped = static_cast<size_t>(other["dropped"].integer()),
                          .pytorch = other["pytorch"].text()};
    for (const Value& layer : other["layers"].items()) provenance.layers.push_back(layer.text());
    return {std::move(events_), std::move(provenance)};
  }

 private:
  void expect(bool holds, std::string_view otherwise) const {
    TORCH_CHECK_VALUE(holds, "cannot read ", path_, " as a trace: ", otherwise);
  }

  bool open(Value container) {
    constexpr size_t kDeepest = 64;
    expect(open_.size() < kDeepest, "its values are nested too deeply");
    open_.push_back(std::move(container));
    return true;
  }

  bool close() {
    Value done = std::move(open_.back());
    open_.pop_back();
    return add(std::move(done));
  }

  bool add(Value value) {
    if (open_.empty()) {
      document_ = std::move(value);
    } else if (!open_.back().fields().empty()) {
      fields_of(open_.back()).back().value = std::move(value);
    } else if (open_.size() == 2 && !open_[0].fields().empty() &&
               open_[0].fields().back().key == "traceEvents") {
      add_event(value);
    } else {
      std::get<std::vector<Value>>(open_.back().held).push_back(std::move(value));
    }
    return true;
  }

  int64_t nanoseconds(const Value& microseconds) const {
    constexpr double kYear = 3.2e13;
    expect(std::abs(microseconds.real()) < kYear, "an event's time is out of range");
    return std::llround(1000 * microseconds.real());
  }

  void add_event(Value& row) {
    if (row["args"]["kind"].is_null()) return;  // It names a thread, or is another tool's.
    Event event;
    event.id = events_.size();
    event.fields = take(row, "args");
    expect(take(event.fields, "id").integer() == std::ssize(events_),
           "its events are not numbered in order");
    if (const Value parent = take(event.fields, "parent"); !parent.is_null()) {
      expect(parent.integer() >= 0 && parent.integer() < std::ssize(events_),
             "an event stands before its parent");
      event.parent = parent.integer();
      event.depth = events_[*event.parent].depth + 1;
    }
    if (const Value site = take(event.fields, "site"); !site.is_null())
      sites_.emplace_back(event.id, site.integer());
    event.kind = take(event.fields, "kind").text();
    event.name = row["name"].text();
    event.layer = row["cat"].text();
    event.thread = static_cast<uint32_t>(row["tid"].integer());
    event.time_ns = nanoseconds(row["ts"]);
    if (!row["dur"].is_null()) event.duration_ns = nanoseconds(row["dur"]);
    events_.push_back(slimmed(std::move(event)));
  }

  const std::string& path_;
  std::vector<Value> open_;  // The lists and objects that have not closed, the outermost first.
  Value document_;
  std::vector<Event> events_;
  std::vector<std::pair<size_t, int64_t>> sites_;  // The table comes after the events.
};

}  // namespace

Event slimmed(Event event) {
  event.source = {};
  if (event.fields.fields().empty()) return event;
  std::vector<Field>& fields = fields_of(event.fields);
  std::erase_if(fields, [](const Field& field) {
    const std::string_view key = field.key;
    return key == "keys" || key == "from_tensors" || key == "included" || key == "excluded" ||
           key == "src";
  });
  fields.shrink_to_fit();
  return event;
}

std::string read_trace_json(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  TORCH_CHECK(file.is_open(), "cannot read ", path, ": ", std::strerror(errno));
  std::error_code ignored;
  TORCH_CHECK(!std::filesystem::is_directory(path, ignored), "cannot read ", path,
              ": it is a folder");
  std::string text{std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>()};
  if (text.starts_with('<')) return trace_in_page(text, path);
  TORCH_CHECK_VALUE(text.starts_with('{') || !path.ends_with(".txt"), "cannot read ", path,
                    " as a trace: the text form is only for people; save one as .json or .html");
  return text;
}

Record parse_trace(std::string_view json, const std::string& path) {
  Reader reader(path);
  Json::sax_parse(json.begin(), json.end(), &reader);
  return reader.finish();
}

}  // namespace glass::impl
