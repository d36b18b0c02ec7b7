#include <c10/trace/Steps.h>
#include <c10/util/Demangle.h>
#include <c10/util/ForkSafeMutex.h>
#include <glass/answers/Answers.h>
#include <glass/impl/JsonWriter.h>
#include <glass/impl/Paths.h>
#include <glass/impl/Rank.h>
#include <glass/impl/Roofline.h>
#include <glass/impl/Signals.h>
#include <glass/impl/TextWriter.h>
#include <glass/impl/TraceFile.h>
#include <glass/viewer/Page.h>
#include <torch/serialize/impl/OutputFile.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <list>
#include <thread>

namespace glass::impl {
namespace {

namespace fs = std::filesystem;
namespace trace = c10::impl::trace;
using torch::serialize::impl::Sink;

enum class Form : uint8_t { Text, Json, Html };

Form form_of(const std::string& path) {
  if (path.ends_with(".txt")) return Form::Text;
  if (path.ends_with(".json")) return Form::Json;
  TORCH_CHECK_VALUE(path.ends_with(".html"), "cannot tell which form of trace to write to ", path,
                    ": the name should end in .txt, .json or .html");
  return Form::Html;
}

void write_file(const std::string& path, c10::function_ref<void(Sink)> write) {
  try {
    torch::serialize::impl::write_file(path, write);
  } catch (const c10::Error& error) {
    AT_ERROR("cannot write a trace to ", path, ": ", error.what_without_backtrace());
  }
}

// Goes as far as to open the file, and then backs out, which leaves any older one as it is.
void check_writable(const std::string& path) {
  struct BackOut {};
  // Opening a pipe waits for a reader, and closing it would send that away.
  if (std::error_code ignored; fs::is_fifo(path, ignored)) return;
  try {
    write_file(path, [](Sink /*write*/) { throw BackOut(); });
  } catch (const BackOut&) {  // NOLINT(bugprone-empty-catch): all is well
  }
}

struct Debt {
  Tape* tape;
  std::string path;
  std::string given_path;
  Reach reach;
  pid_t process;  // A forked child has a copy of the list, and must leave the files to its parent.
};

struct Debts {
  c10::impl::ForkSafeMutex mutex;
  std::vector<Debt> all;
};

Debts& debts() {
  static auto* const instance = new Debts;
  return *instance;
}

// Takes the first debt that is `due` off the list.
std::optional<Debt> take_debt(c10::function_ref<bool(const Debt&)> due) {
  const std::lock_guard lock(debts().mutex);
  std::vector<Debt>& all = debts().all;
  std::erase_if(all, [](const Debt& debt) { return debt.process != getpid(); });
  const auto found = std::ranges::find_if(all, due);
  if (found == all.end()) return std::nullopt;
  Debt debt = std::move(*found);
  all.erase(found);
  return debt;
}

// A tape stays on this list while someone is reading it. The recorder's lock guards it.
struct Recording {
  const Tape* tape;
  Reach reach;
  pid_t process;
  int64_t start_ns = trace::now_ns();
  int readers = 0;
};

std::list<Recording>& recordings() {
  static auto* const instance = new std::list<Recording>;
  return *instance;
}

void stop(Tape& tape, const std::string& failure) {
  trace::remove_listener(&tape);
  tape.mark_end(failure);
  for (bool is_read = true; is_read;) {
    trace::with_listeners_paused([&] {
      recordings().remove_if([&](const Recording& one) {
        return one.process != getpid() || (one.tape == &tape && one.readers == 0);
      });
      const auto found = std::ranges::find(recordings(), &tape, &Recording::tape);
      is_read = found != recordings().end() && found->reach == Reach::Part;
    });
    if (is_read) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void for_each_recording(c10::function_ref<void(const Recording&)> visit) {
  struct Held {
    ~Held() {
      trace::with_listeners_paused([&] {
        for (Recording* one : all) --one->readers;
      });
    }
    std::vector<Recording*> all;
  } held;
  trace::with_listeners_paused([&] {
    for (Recording& one : recordings()) {
      if (one.process == getpid()) ++held.all.emplace_back(&one)->readers;
    }
  });
  for (const Recording* one : held.all) visit(*one);
}

void pay(const Debt& debt, Measuring measuring) {
  save_tape(*debt.tape, debt.path, measuring);
  const Extent extent = debt.tape->extent();
  const bool has_everything = extent.choice.kind == StepChoice::Kind::All && extent.dropped == 0;
  if (debt.reach == Reach::Part && has_everything) return;
  std::fprintf(stderr, "TensorGlass: the trace in %s %s.\n", debt.given_path.c_str(),
               extent.sentence().c_str());
}

void pay_or_warn(const Debt& debt, const std::string& failure, Measuring measuring) {
  try {
    stop(*debt.tape, failure);
    pay(debt, measuring);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "TensorGlass: %s\n", error.what());
  }
}

// A long run need not end before its trace can be read, and may be killed with no warning. The
// file waits for one more step, so that a program that times the chosen ones does not time that.
void after_step() {
  constexpr int64_t kLongRunNs = 1'000'000'000;
  std::vector<const Tape*> complete;
  bool is_long = false;
  for_each_recording([&](const Recording& one) {
    if (one.reach != Reach::Whole) return;
    if (one.tape->is_complete()) complete.push_back(one.tape);
    const bool has_kernels = (one.tape->layers & bit_of(trace::Layer::Kernel)) != 0;
    is_long |= has_kernels && trace::now_ns() - one.start_ns > kLongRunNs;
  });
  // No operator can be run at a crash or in `exit`, so the roofline is measured while it can be.
  if (is_long) roofs_of("cpu", "Float", Measuring::IfNeeded);
  for (const Tape* tape : complete) {
    if (const auto debt = take_debt([&](const Debt& one) { return one.tape == tape; }))
      pay_or_warn(*debt, "", Measuring::IfNeeded);
  }
}

std::string describe_current_exception() {
  try {
    if (std::current_exception()) throw;
    return "a call of std::terminate";
  } catch (const std::exception& error) {
    return c10::demangle(typeid(error).name()) + ": " + error.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

bool install_handlers() {
  std::atexit([] {
    yield_to_signal();
    finish_all_tapes("", Measuring::Never);
  });
  static std::terminate_handler previous = nullptr;
  previous = std::set_terminate([] {
    finish_all_tapes(describe_current_exception(), Measuring::Never);
    if (previous != nullptr) previous();
    std::abort();
  });
  return true;
}

}  // namespace

std::string tape_as_html(const Tape& tape, Measuring measuring) {
  std::string json;
  write_json(tape, [&](std::string_view piece) { json += piece; }, measuring);
  return viewer_page(std::move(json), standing_answers(History(tape)));
}

void save_tape(const Tape& tape, const std::string& path, Measuring measuring) {
  const Form form = form_of(path);
  write_file(path, [&](Sink write) {
    constexpr size_t kBufferBytes = size_t{1} << 16;
    std::string buffer;
    const auto add = [&](std::string_view piece) {
      if (buffer.append(piece).size() >= kBufferBytes) write(std::exchange(buffer, {}));
    };
    switch (form) {
      case Form::Text: write_text(tape, Detail::Full, add); break;
      case Form::Json: write_json(tape, add, measuring); break;
      case Form::Html: write(tape_as_html(tape, measuring)); break;
    }
    write(buffer);
  });
}

void start_tape(Tape& tape, const std::string& path, Reach reach) {
  note_working_folder();
  std::list<Recording>& all = recordings();
  std::list<Recording> recording{{&tape, reach, getpid()}};
  if (!path.empty()) {
    const std::string own_path = path_for_rank(path, /*must_differ=*/reach == Reach::Whole);
    form_of(own_path);
    check_writable(own_path);
    [[maybe_unused]] static const bool installed = install_handlers();
    // The program may change its folder before it ends.
    Debt debt{&tape, fs::absolute(own_path), own_path, reach, getpid()};
    const std::lock_guard lock(debts().mutex);
    debts().all.push_back(std::move(debt));
  }
  if (reach == Reach::Whole) {
    trace::set_after_step(after_step);
    write_traces_at_signals();
  }
  trace::add_listener(&tape);
  trace::with_listeners_paused([&] { all.splice(all.end(), recording); });
}

void finish_tape(Tape& tape) {
  stop(tape, "");
  if (const auto debt = take_debt([&](const Debt& one) { return one.tape == &tape; }))
    pay(*debt, Measuring::IfNeeded);
}

void finish_all_tapes(const std::string& failure, Measuring measuring) {
  while (const std::optional<Debt> debt = take_debt([](const Debt&) { return true; }))
    pay_or_warn(*debt, failure, measuring);
}

void for_each_recording_tape(c10::function_ref<void(const Tape&)> visit) {
  for_each_recording([&](const Recording& one) { visit(*one.tape); });
}

}  // namespace glass::impl
