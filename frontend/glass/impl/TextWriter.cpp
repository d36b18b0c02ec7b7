#include <c10/trace/Recorder.h>
#include <c10/util/Exception.h>
#include <glass/impl/TextWriter.h>

#include <cstdio>
#include <cstdlib>

namespace glass::impl {
namespace {

using namespace c10::trace;
using c10::str;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

// Each line is written as it happens, so that a program that crashes still shows how far it got.
class StderrListener final : public c10::trace::impl::Listener {
  void on_event(const Event& event) override { std::fputs(writer_.line(event).c_str(), stderr); }

  TextWriter writer_;
};

}  // namespace

std::string TextWriter::line(const Event& event) {
  if (!first_thread_) first_thread_ = event.thread;
  const std::string thread =
      event.thread == first_thread_ ? "" : str("[thread ", event.thread, "] ");
  return thread + std::string(2 * size_t{event.depth}, ' ') + describe(event.payload) + "\n";
}

std::string TextWriter::describe(const Payload& payload) {
  const Overloaded cases{
      [](const OperatorCall& call) { return str(call.name, "(", call.arguments, ")"); },
      [](const KeyPassed& pass) {
        return std::string_view(pass.origin) == "kernel"
                   ? str("key ", pass.key)
                   : str("key ", pass.key, " (", pass.origin, ")");
      },
      [](const KernelLaunch& launch) {
        return str("kernel ", launch.name, " (", launch.detail, ")");
      },
      [&](const Allocation& allocation) {
        live_storages_[allocation.address] = ++storages_seen_;
        return str("new storage #", storages_seen_, ": ", allocation.bytes, " bytes on ",
                   allocation.device);
      },
      [&](const Release& release) {
        const auto known = live_storages_.extract(release.address);
        return str("free ", known ? str("storage #", known.mapped()) : "an earlier storage", ": ",
                   release.bytes, " bytes");
      },
      [](const NodeRecorded& node) { return str("record node ", node.name); },
      [](const NodeRun& node) { return str("run node ", node.name); },
      [](const BackwardPass& pass) {
        return str("backward over ", pass.nodes, pass.nodes == 1 ? " node" : " nodes");
      },
  };
  return std::visit(cases, payload);
}

void start_trace_from_environment() {
  const char* setting = std::getenv("TENSORGLASS_TRACE");
  if (setting == nullptr || *setting == '\0') return;
  if (std::string_view(setting) == "-") {
    c10::trace::impl::add_listener(new StderrListener);
  } else {
    TORCH_WARN("TENSORGLASS_TRACE=", setting,
               " is ignored; set it to - to print a trace on stderr");
  }
}

}  // namespace glass::impl
