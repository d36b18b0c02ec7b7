#include <glass/impl/Signals.h>
#include <glass/impl/TraceFile.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace glass::impl {
namespace {

struct Fatal {
  int number;
  const char* name;
  bool is_fault;
};
constexpr Fatal kFatal[] = {{SIGSEGV, "SIGSEGV", true},  {SIGBUS, "SIGBUS", true},
                            {SIGFPE, "SIGFPE", true},    {SIGILL, "SIGILL", true},
                            {SIGABRT, "SIGABRT", true},  {SIGTERM, "SIGTERM", false},
                            {SIGINT, "SIGINT", false},   {SIGHUP, "SIGHUP", false},
                            {SIGQUIT, "SIGQUIT", false}, {SIGXCPU, "SIGXCPU", false}};
constexpr int kLongestWaitMs = 30'000;

struct sigaction earlier_actions[std::size(kFatal)];
sem_t wake_up;
pthread_t writer;
constinit std::atomic<pid_t> process = 0;  // A forked child has the handlers, and no writer.
constinit std::atomic<const Fatal*> caught = nullptr;
constinit std::atomic<bool> is_written = false;

void restore(const Fatal& fatal) {
  sigaction(fatal.number, &earlier_actions[&fatal - kFatal], nullptr);
}

// [handler]
void on_signal(int number, siginfo_t* details, void* /*context*/) {
  const int error = errno;
  const Fatal* fatal = kFatal;
  while (fatal->number != number) ++fatal;

  const bool has_writer = getpid() == process && pthread_equal(pthread_self(), writer) == 0;
  const Fatal* none = nullptr;
  const bool is_first = has_writer && caught.compare_exchange_strong(none, fatal);
  if (is_first) sem_post(&wake_up);
  if (fatal->is_fault && has_writer) {
    for (int waited = 0; !is_written && waited < kLongestWaitMs; waited += 10) poll(nullptr, 0, 10);
  }
  // A second request is obeyed at once. A fault of the processor's recurs when the handler returns.
  if (fatal->is_fault || !is_first) {
    restore(*fatal);
    if (!fatal->is_fault || details->si_code <= 0) raise(number);
  }
  errno = error;
}
// [handler]

void* write_when_woken(void* /*nothing*/) {
  while (sem_wait(&wake_up) != 0) {
  }
  const Fatal& fatal = *caught;
  finish_all_tapes(std::string("the signal ") + fatal.name, Measuring::Never);
  is_written = true;
  if (fatal.is_fault) return nullptr;
  restore(fatal);
  kill(getpid(), fatal.number);
  return nullptr;
}

// A handler needs a stack of its own if the fault is that the thread has used up its stack.
void give_handlers_a_stack() {
  static char bytes[size_t{1} << 16];
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  stack = {.ss_sp = bytes, .ss_flags = 0, .ss_size = sizeof bytes};
  sigaltstack(&stack, nullptr);
}

bool start_writer() {
  // It starts with every signal blocked, so that it takes none that was meant for the program.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool has_started = sem_init(&wake_up, 0, 0) == 0 &&
                           pthread_create(&writer, nullptr, write_when_woken, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (has_started) pthread_detach(writer);
  return has_started;
}

}  // namespace

void write_traces_at_signals() {
  pid_t nobody = 0;
  if (!process.compare_exchange_strong(nobody, getpid()) || !start_writer()) return;
  give_handlers_a_stack();
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  for (const Fatal& fatal : kFatal) {
    struct sigaction& earlier = earlier_actions[&fatal - kFatal];
    sigaction(fatal.number, nullptr, &earlier);
    if (fatal.is_fault || earlier.sa_handler == SIG_DFL) sigaction(fatal.number, &action, nullptr);
  }
}

void yield_to_signal() {
  const Fatal* fatal = caught;
  if (fatal == nullptr || getpid() != process) return;
  // After a fault, an earlier handler may yet let the program live.
  while (!fatal->is_fault || !is_written) poll(nullptr, 0, 10);
}

}  // namespace glass::impl
