#include <c10/util/Demangle.h>
#include <c10/util/ForkSafeMutex.h>
#include <glass/impl/JsonWriter.h>
#include <glass/impl/TextWriter.h>
#include <glass/impl/TraceFile.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

namespace glass::impl {
namespace {

namespace fs = std::filesystem;

enum class Form : uint8_t { Text, Json, Html };

Form form_of(const std::string& path) {
  TORCH_CHECK_VALUE(path.find('\0') == std::string::npos, "the path of a trace holds a null byte");
  if (path.ends_with(".txt")) return Form::Text;
  if (path.ends_with(".json")) return Form::Json;
  TORCH_CHECK_VALUE(path.ends_with(".html"), "cannot tell which form of trace to write to ", path,
                    ": the name should end in .txt, .json or .html");
  return Form::Html;
}

// A file beside the one that is wanted, which takes its place only once it is complete.
class Draft {
 public:
  explicit Draft(const std::string& path) : path_(path) {
    std::error_code error;
    target_ = fs::weakly_canonical(path, error);  // A link is written through, not replaced.
    if (error) fail(error.value());
    if (fs::exists(target_, error)) {
      if (!fs::is_regular_file(target_, error)) fail(fs::is_directory(target_) ? EISDIR : EINVAL);
      if (access(target_.c_str(), W_OK) != 0) fail(errno);
    }
    static constinit std::atomic<int> drafts = 0;
    draft_ = target_.parent_path() / c10::str(".trace-", getpid(), "-", drafts++, ".part");
    file_ = std::fopen(draft_.c_str(), "wxe");
    if (file_ == nullptr) fail(errno);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (file_ != nullptr) std::fclose(file_);
    unlink(draft_.c_str());
  }

  void write(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), file_) != text.size()) fail(errno);
  }

  void commit() {
    if (std::fclose(std::exchange(file_, nullptr)) != 0) fail(errno);
    if (std::rename(draft_.c_str(), target_.c_str()) != 0) fail(errno);
  }

 private:
  [[noreturn]] void fail(int code) const {
    AT_ERROR("cannot write a trace to ", path_, ": ", std::strerror(code));
  }

  std::string path_;
  fs::path target_;
  fs::path draft_;
  FILE* file_ = nullptr;
};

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
  c10::trace::impl::remove_listener(&tape);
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
  AT_ERROR("the viewer is not in this build; write the trace as .json or .txt");
}

void save_tape(const Tape& tape, const std::string& path) {
  const Form form = form_of(path);
  Draft draft(path);
  const auto write = [&](std::string_view piece) { draft.write(piece); };
  switch (form) {
    case Form::Text: write_text(tape, Detail::Full, write); break;
    case Form::Json: write_json(tape, write); break;
    case Form::Html: write(tape_as_html(tape)); break;
  }
  draft.commit();
}

void start_tape(Tape& tape, const std::string& path) {
  if (!path.empty()) {
    form_of(path);
    const Draft trial(path);
    [[maybe_unused]] static const bool installed = install_handlers();
    // The program may change its folder before it ends.
    Debt debt{&tape, fs::absolute(path), getpid()};
    const std::lock_guard lock(debts().mutex);
    debts().all.push_back(std::move(debt));
  }
  c10::trace::impl::add_listener(&tape);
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
