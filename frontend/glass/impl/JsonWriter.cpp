// A trace can hold millions of values, so they are appended to text as they come, with no tree of
// JSON objects in between.
#include <c10/trace/Recorder.h>
#include <glass/impl/Decoder.h>
#include <glass/impl/Escape.h>
#include <glass/impl/JsonWriter.h>
#include <glass/impl/ModuleTotals.h>
#include <glass/impl/Paths.h>
#include <glass/impl/Rank.h>
#include <glass/impl/Roofline.h>
#include <sys/stat.h>

#include <cerrno>
#include <charconv>
#include <chrono>
#include <cmath>
#include <fstream>

namespace glass::impl {
namespace {

constinit std::atomic<const char*> program_name = nullptr;

template <class Number>
void append_digits(std::string& out, Number number) {
  char digits[32];
  out.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
}

void append_microseconds(std::string& out, int64_t ns) {
  append_digits(out, ns / 1000);
  out += '.';
  for (const int64_t scale : {100, 10, 1}) out += static_cast<char>('0' + ns / scale % 10);
}

void append_value(std::string& out, const Value& value);

void append_field(std::string& out, const Field& field) {
  append_json_string(out, field.key);
  out += ':';
  append_value(out, field.value);
}

template <class Item>
void append_all(std::string& out, const char* brackets, const std::vector<Item>& items,
                void (*append)(std::string&, const Item&)) {
  out += brackets[0];
  for (const Item& item : items) {
    if (&item != items.data()) out += ',';
    append(out, item);
  }
  out += brackets[1];
}

void append_value(std::string& out, const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value.held)) {
    append_digits(out, *integer);
  } else if (const auto* text = std::get_if<std::string>(&value.held)) {
    append_json_string(out, *text);
  } else if (const auto* items = std::get_if<std::vector<Value>>(&value.held)) {
    append_all(out, "[]", *items, append_value);
  } else if (const auto* fields = std::get_if<std::vector<Field>>(&value.held)) {
    append_all(out, "{}", *fields, append_field);
  } else if (const auto* real = std::get_if<double>(&value.held)) {
    // JSON has no infinity and no NaN.
    if (std::isfinite(*real)) return append_digits(out, *real);
    append_json_string(out, std::isnan(*real) ? "nan" : *real > 0 ? "inf" : "-inf");
  } else {
    out += value.is_null() ? "null" : value.truth() ? "true" : "false";
  }
}

void make_shareable(std::string& text) {
  if (text.find('/') != std::string::npos) text = shareable(text);
}

void make_shareable(Value& value) {
  if (auto* text = std::get_if<std::string>(&value.held)) {
    make_shareable(*text);
  } else if (auto* items = std::get_if<std::vector<Value>>(&value.held)) {
    for (Value& item : *items) make_shareable(item);
  } else if (auto* fields = std::get_if<std::vector<Field>>(&value.held)) {
    for (Field& field : *fields) make_shareable(field.value);
  }
}

Value in_microseconds(int64_t ns) { return {static_cast<double>(ns) / 1000}; }

Value clock_at(int64_t start_ns) {
  using std::chrono::nanoseconds;
  const nanoseconds unix_now = std::chrono::system_clock::now().time_since_epoch();
  const int64_t ago = c10::impl::trace::now_ns() - start_ns;
  return {std::vector<Field>{{"steady_us", in_microseconds(start_ns)},
                             {"unix_us", {(unix_now.count() - ago) / 1000}}}};
}

// The lines of the user's files, read when the trace is written.
class SourceFiles {
 public:
  std::string line_at(const Place& place) {
    const auto [known, is_new] = files_.try_emplace(place.file);
    std::vector<std::string>& lines = known->second;
    struct stat status{};
    if (is_new && stat(place.file.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      std::ifstream file(place.file);
      for (std::string line; std::getline(file, line);) lines.push_back(trimmed(line));
    }
    return place.line > 0 && place.line <= std::ssize(lines) ? lines[place.line - 1] : "";
  }

 private:
  static std::string trimmed(const std::string& line) {
    constexpr size_t kLongest = 300;
    const size_t first = line.find_first_not_of(" \t\r");
    if (first == std::string::npos) return "";
    return line.substr(first, std::min(line.find_last_not_of(" \t\r") + 1 - first, kLongest));
  }

  std::unordered_map<std::string, std::vector<std::string>> files_;
};

// Events name places by their index in a table, since thousands share one.
class PlaceTable {
 public:
  size_t index_of(const Place& place) {
    const auto [known, is_new] =
        indices_.try_emplace({place.line, place.file, place.function}, places_.size());
    if (is_new) places_.push_back(place);
    return known->second;
  }

  Value to_value(bool with_text) const {
    SourceFiles files;
    std::vector<Value> rows;
    for (const Place& place : places_) {
      std::vector<Field> row;
      if (!place.file.empty()) row = {{"file", {place.file}}, {"line", {int64_t{place.line}}}};
      if (!place.function.empty()) row.push_back({"function", {place.function}});
      const std::string text = with_text ? files.line_at(place) : "";
      if (!text.empty()) row.push_back({"text", {text}});
      rows.push_back({std::move(row)});
    }
    return {std::move(rows)};
  }

 private:
  std::map<std::tuple<int, std::string, std::string>, size_t> indices_;
  std::vector<Place> places_;
};

class JsonWriter {
 public:
  explicit JsonWriter(Audience audience) : audience_(audience) {}

  std::string_view event_text(Event& event) {
    modules_.add(event);
    steps_.insert(event["step"].integer());
    has_roofline_ |= !event["roofline"].is_null();
    if (audience_ == Audience::Anyone) {
      make_shareable(event.name);
      make_shareable(event.fields);
    }
    out_.clear();
    if (event.thread == threads_) name_thread(event);
    start_event(event.name, event.duration_ns ? R"(,"ph":"X")" : R"(,"ph":"i")", event.thread);
    out_.append(R"(,"cat":")").append(event.layer).append(R"(","ts":)");
    append_microseconds(out_, event.time_ns);
    if (event.duration_ns) append_microseconds(out_.append(R"(,"dur":)"), *event.duration_ns);

    append_json_string(out_.append(R"(,"args":{"kind":)"), event.kind);
    append_digits(out_.append(R"(,"id":)"), event.id);
    if (event.parent) append_digits(out_.append(R"(,"parent":)"), *event.parent);
    if (event.source.line > 0)
      append_digits(out_.append(R"(,"src":)"), sources_.index_of(event.source));
    if (event.site.line > 0 || !event.site.function.empty())
      append_digits(out_.append(R"(,"site":)"), sites_.index_of(event.site));
    for (const Field& field : event.fields.fields()) append_field(out_.append(","), field);
    return out_.append("}}");
  }

  std::string_view other_data(const Tape& tape, const Extent& extent) {
    std::vector<Value> layers;
    for (std::string& name : names_of(tape.layers)) layers.push_back({std::move(name)});
    const char* program = program_name.load();
    std::vector<Field> fields{
        {"format", {std::string("tensorglass-trace")}},
        {"version", {int64_t{kTraceFormatVersion}}},
        {"library", {std::string(TENSORGLASS_VERSION)}},
        {"program", {std::string(program != nullptr ? program : program_invocation_short_name)}},
        {"layers", {std::move(layers)}},
        {"dropped", {static_cast<int64_t>(extent.dropped)}},
        {"kept", {extent.sentence()}},
        {"steps_seen", {extent.steps_seen}},
        {"clock", clock_at(extent.start_ns)},
        {"sources", sources_.to_value(/*with_text=*/false)},
        {"sites", sites_.to_value(/*with_text=*/true)}};
    if (!tape.failure().empty()) fields.push_back({"failure", {tape.failure()}});
    if (extent.steps_seen > 0) fields.push_back({"steps", steps_in(extent)});
    if (Value rows = modules_.rows(); !rows.is_null())
      fields.push_back({"modules", std::move(rows)});
    if (Value roofs = known_roofs(); has_roofline_) fields.push_back({"machine", std::move(roofs)});
    if (rank_) {
      fields.push_back({"rank", {rank_->number}});
      fields.push_back({"world_size", {rank_->world_size}});
    }
    Value all{std::move(fields)};
    if (audience_ == Audience::Anyone) make_shareable(all);
    out_.clear();
    append_value(out_, all);
    return out_;
  }

 private:
  Value steps_in(const Extent& extent) const {
    std::vector<Value> rows;
    for (const Stretch::Step& step : extent.steps) {
      if (!steps_.contains(step.number)) continue;
      rows.push_back({std::vector<Field>{{"step", {step.number}},
                                         {"ts", in_microseconds(step.start_ns - extent.start_ns)},
                                         {"dur", in_microseconds(step.end_ns - step.start_ns)},
                                         {"whole", {step.is_whole}}}});
    }
    return {std::move(rows)};
  }

  void start_event(std::string_view name, const char* phase, uint32_t thread) {
    out_ += std::exchange(separator_, ",\n");
    append_json_string(out_.append(R"({"name":)"), name);
    append_digits(out_.append(phase).append(R"(,"pid":)"), rank_ ? rank_->number + 1 : 1);
    append_digits(out_.append(R"(,"tid":)"), thread);
  }

  void name_thread(const Event& first) {
    ++threads_;
    start_event("thread_name", R"(,"ph":"M")", first.thread);
    append_json_string(out_.append(R"(,"args":{"name":)"), first.thread_name.empty()
                                                               ? c10::str("thread ", first.thread)
                                                               : first.thread_name);
    out_ += "}}";
  }

  const Audience audience_;
  const std::optional<Rank> rank_ = Rank::of_this_process();
  ModuleTotals modules_;
  std::set<int64_t> steps_;
  bool has_roofline_ = false;
  std::string out_;
  const char* separator_ = "\n";
  uint32_t threads_ = 0;
  PlaceTable sources_;
  PlaceTable sites_;
};

}  // namespace

void write_json(const Tape& tape, c10::function_ref<void(std::string_view)> write,
                Measuring measuring, Audience audience) {
  JsonWriter writer(audience);
  Extent extent;
  write(R"({"traceEvents":[)");
  tape.play([&](Event& event) { write(writer.event_text(event)); }, measuring, &extent);
  write("\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":");
  write(writer.other_data(tape, extent));
  write("}\n");
}

void set_program_name(std::string_view name) { program_name = c10::impl::trace::intern(name); }

}  // namespace glass::impl
