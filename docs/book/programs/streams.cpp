// Those examples of streams.py that C++ can show too. The site has a tab for each.
#include <glass/Sim.h>

#include <chrono>

#include "book.h"

namespace {

using namespace std::chrono_literals;

// [two]
const c10::Stream main_stream = glass::sim::getCurrentStream();
const c10::Stream side = glass::sim::getStreamFromPool();
// [two]

// Runs `body`, and prints the race that it reports, a clause to a line.
template <class Body>
void print_race(const Body& body) {
  try {
    body();
    print("no race");
  } catch (const c10::Error& error) {
    std::string text = error.what_without_backtrace();
    for (const char* joint : {", and ", ", with ", ". "}) {
      if (const size_t at = text.find(joint); at != std::string::npos) text[at + 1] = '\n';
    }
    print(text);
  }
}

void timing() {
  // [timing]
  const auto start = std::chrono::steady_clock::now();
  glass::sim::sleep(500);  // Stands for a kernel that takes half a second.
  const torch::Tensor total = torch::ones({4}, glass::kSim).sum();
  print("the calls took that long:", std::chrono::steady_clock::now() - start >= 500ms);
  print("the result is", total.item<float>());
  print("and now:", std::chrono::steady_clock::now() - start >= 500ms);
  // [timing]
}

void late() {
  // [late]
  const torch::Tensor seven = torch::tensor({7}).to(glass::kSim);
  const torch::Tensor row = torch::ones({3}, glass::kSim).index({seven});
  print("the call returned, with sizes", row.sizes());
  print_error([&] { return row.item<float>(); });
  // [late]
}

void stale() {
  // [stale]
  torch::Tensor x = torch::zeros({3}, glass::kSim);
  glass::sim::synchronize();
  glass::sim::sleep(300);
  x += 1;

  const c10::StreamGuard on_side(side);
  print("without a wait:", x.cpu());
  glass::wait_stream(side, main_stream);
  print("with one:      ", x.cpu());
  // [stale]
}

void checked() {
  // [checked]
  glass::check_streams(true);  // Or set TENSORGLASS_CHECK_STREAMS=1.
  const torch::Tensor x = torch::ones({3}, glass::kSim).exp();
  const c10::StreamGuard on_side(side);
  print_race([&] { return x.sum(); });
  // [checked]
}

void backward() {
  // [backward]
  const torch::Tensor x = torch::ones({3}, glass::kSim).requires_grad_();
  glass::wait_stream(side, main_stream);
  torch::Tensor y;
  {
    const c10::StreamGuard on_side(side);
    y = x.sin();
  }
  glass::wait_stream(main_stream, side);
  const torch::Tensor z = y.exp();

  const auto report = [](const char* name) {
    return [name](const torch::Tensor&) { print(name, "on", glass::sim::getCurrentStream().id()); };
  };
  y.register_hook(report("SinBackward0"));
  z.register_hook(report("ExpBackward0"));
  z.sum().backward();
  // [backward]
}

void early() {
  print_race([] {
    // [early]
    torch::Tensor x = torch::zeros({3}, glass::kSim);
    c10::Event ready(glass::kSim);
    ready.record(main_stream);
    x += 1;
    side.wait(ready);

    const c10::StreamGuard on_side(side);
    x.sum();
    // [early]
  });
}

void measured() {
  // [measured]
  c10::Event start(glass::kSim, c10::EventFlag::BACKEND_DEFAULT);  // With this flag it is timed.
  c10::Event end(glass::kSim, c10::EventFlag::BACKEND_DEFAULT);
  start.record(main_stream);
  glass::sim::sleep(100);
  end.record(main_stream);
  end.synchronize();
  print(start.elapsedTime(end) >= 100);
  // [measured]
}

}  // namespace

int main() {
  return run_parts({{"timing", timing},
                    {"late", late},
                    {"stale", stale},
                    {"checked", checked},
                    {"backward", backward},
                    {"early", early},
                    {"measured", measured}});
}
