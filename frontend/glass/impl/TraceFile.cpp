#include <c10/util/Demangle.h>
#include <c10/util/ForkSafeMutex.h>
#include <glass/impl/JsonWriter.h>
#include <glass/impl/TextWriter.h>
#include <glass/impl/TraceFile.h>
#include <glass/viewer/Page.h>
#include <torch/serialize/impl/OutputFile.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

namespace glass::impl {
namespace {

namespace fs = std::filesystem;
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

// Takes the debt of `tape` off the list, or with null, any debt.
std::optional<Debt> take_debt(const Tape* tape) {
  const std::lock_guard lock(debts().mutex);
  std::vector<Debt>& all = debts().all;
  std::erase_if(all, [](const Debt& debt) { return debt.process != getpid(); });
  const auto found = tape == nullptr ? all.begin() : std::ranges::find(all, tape, &Debt::tape);
  if (found == all.end()) return std::nullopt;
  Debt debt = std::move(*found);
  all.erase(found);
  return debt;
}

void stop(Tape& tape, const std::string& failure) {
  c10::impl::trace::remove_listener(&tape);
  tape.mark_end(failure);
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
  std::atexit([] { finish_all_tapes(""); });
  static std::terminate_handler previous = nullptr;
  previous = std::set_terminate([] {
    finish_all_tapes(describe_current_exception());
    if (previous != nullptr) previous();
    std::abort();
  });
  return true;
}

}  // namespace

std::string tape_as_html(const Tape& tape) {
  std::string json;
  write_json(tape, [&](std::string_view piece) { json += piece; });
  return viewer_page(json);
}

void save_tape(const Tape& tape, const std::string& path) {
  const Form form = form_of(path);
  write_file(path, [&](Sink write) {
    constexpr size_t kBufferBytes = size_t{1} << 16;
    std::string buffer;
    const auto add = [&](std::string_view piece) {
      if (buffer.append(piece).size() >= kBufferBytes) write(std::exchange(buffer, {}));
    };
    switch (form) {
      case Form::Text: write_text(tape, Detail::Full, add); break;
      case Form::Json: write_json(tape, add); break;
      case Form::Html: write(tape_as_html(tape)); break;
    }
    write(buffer);
  });
}

void start_tape(Tape& tape, const std::string& path) {
  if (!path.empty()) {
    form_of(path);
    check_writable(path);
    [[maybe_unused]] static const bool installed = install_handlers();
    // The program may change its folder before it ends.
    Debt debt{&tape, fs::absolute(path), getpid()};
    const std::lock_guard lock(debts().mutex);
    debts().all.push_back(std::move(debt));
  }
  c10::impl::trace::add_listener(&tape);
}

void finish_tape(Tape& tape, const std::string& failure) {
  stop(tape, failure);
  if (const std::optional<Debt> debt = take_debt(&tape)) save_tape(tape, debt->path);
}

void finish_all_tapes(const std::string& failure) {
  while (const std::optional<Debt> debt = take_debt(nullptr)) {
    try {
      stop(*debt->tape, failure);
      save_tape(*debt->tape, debt->path);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "TensorGlass: %s\n", error.what());
    }
  }
}

}  // namespace glass::impl
