#include <c10/trace/Layers.h>
#include <glass/impl/Decoder.h>
#include <glass/impl/Environment.h>
#include <glass/impl/Fields.h>
#include <glass/impl/Paths.h>
#include <glass/impl/Rank.h>
#include <glass/impl/TextWriter.h>
#include <glass/impl/TraceFile.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace trace = c10::impl::trace;

namespace glass::impl {
namespace {

using trace::Header;

// Each line is written as it happens, so that a program that crashes still shows how far it got.
class StderrListener final : public trace::Listener {
 public:
  StderrListener(LayerMask wanted, StepChoice choice)
      : Listener(wanted),
        choice_(choice),
        decoder_(wanted, 0, /*finds_places=*/false),
        writer_(Detail::Outline, wanted) {}

 private:
  void on_record(const Header& header, std::string_view fields) override {
    if (header.phase == trace::Phase::End) {
      decoder_.read_ending(header, fields);
    } else if (std::optional<Event> event = decoder_.read_event(header, fields)) {
      set_field(event->fields, "step", {step_});
      std::fputs(writer_.lines(*event).c_str(), stderr);
    }
  }

  void on_step_end(int64_t /*time_ns*/) override { ++step_; }
  bool is_awake() const override { return choice_.covers(step_); }

  StepChoice choice_;
  int64_t step_ = 1;
  Decoder decoder_;
  TextWriter writer_;
};

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

TraceOptions options_from_environment() {
  TraceOptions options{.path = std::string(setting("TENSORGLASS_TRACE"))};
  options.steps = setting("TENSORGLASS_TRACE_STEPS");
  for (std::string_view rest = setting("TENSORGLASS_TRACE_LAYERS"); !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    if (name == "+counts") {
      options.counts = true;
    } else if (name == "+values") {
      options.values = true;
    } else {
      options.layers.emplace_back(name);
    }
  }
  if (const std::string most(setting("TENSORGLASS_TRACE_EVENTS")); !most.empty()) {
    const char* end = most.data() + most.size();
    const auto [stop, error] = std::from_chars(most.data(), end, options.most_events);
    TORCH_CHECK_VALUE(error == std::errc() && stop == end,
                      "TENSORGLASS_TRACE_EVENTS should be a count, not ", most);
  }
  return options;
}

// A process that this one starts, such as a loader's worker, inherits the variables. It must not
// write over this one's file, so one more variable says who has that.
bool claim_file(const std::string& path) {
  constexpr const char* kVariable = "TENSORGLASS_TRACE_WRITER";
  if (path == "-") return true;
  const std::string file = ":" + path_for_rank(path, /*must_differ=*/true);
  const std::string own = std::to_string(getpid()) + file;
  if (const std::string_view writer = setting(kVariable); writer.ends_with(file) && writer != own)
    return false;
  setenv(kVariable, own.c_str(), /*replace=*/1);
  return true;
}

}  // namespace

LayerMask layers_of(const TraceOptions& options) {
  LayerMask layers = layers_named(options.layers);
  if (options.counts) layers |= bit_of(trace::Layer::Counts);
  if (options.values || StepChoice::parse(options.steps).kind == StepChoice::Kind::NaN)
    layers |= bit_of(trace::kValuesLayer);
  // Values are measured as operators run.
  if ((layers & bit_of(trace::kValuesLayer)) != 0) layers |= bit_of(trace::Layer::Operator);
  return layers;
}

void trace_until_exit(const TraceOptions& options) {
  const LayerMask layers = layers_of(options);
  const StepChoice choice = StepChoice::parse(options.steps);
  if (options.path == "-") {
    TORCH_CHECK_VALUE(
        choice.kind == StepChoice::Kind::All || choice.kind == StepChoice::Kind::Range,
        "the steps \"", options.steps, "\" are known only afterwards, so they need a file");
    TORCH_CHECK_VALUE((layers & bit_of(trace::kValuesLayer)) == 0,
                      "a line on stderr comes before its call has a result, so values need a file");
    note_working_folder();
    return add_listener(new StderrListener(layers, choice));
  }
  auto tape = std::make_unique<Tape>(layers, options.most_events, choice);
  start_tape(*tape, options.path, Reach::Whole);
  static auto* const tapes = new std::vector<std::unique_ptr<Tape>>;
  tapes->push_back(std::move(tape));
}

void start_trace_from_environment() {
  if (setting("TENSORGLASS_TRACE").empty()) return;
  // This runs before main, where nobody could catch an exception.
  try {
    const TraceOptions options = options_from_environment();
    if (claim_file(options.path)) trace_until_exit(options);
  } catch (const c10::Error& error) {
    std::fprintf(stderr, "TensorGlass: TENSORGLASS_TRACE is ignored: %s\n", error.what());
  }
}

}  // namespace glass::impl
