// How a lab is checked: as a list of steps, each of which throws to say what is wrong.
#pragma once

#include <glass/Sim.h>
#include <glass/Trace.h>
#include <torch/library.h>
#include <torch/torch.h>

#include <functional>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace lab {

struct Step {
  const char* name;
  std::function<void()> run;
};

template <class... Words>
void expect(bool holds, const Words&... complaint) {
  if (!holds) throw std::runtime_error(c10::str(complaint...));
}

inline void expect_close(const torch::Tensor& yours, const torch::Tensor& right) {
  expect(yours.defined(), "the result is an undefined tensor");
  expect(yours.sizes() == right.sizes() && yours.scalar_type() == right.scalar_type(),
         "the result is ", yours.scalar_type(), yours.sizes(), ", and should be ",
         right.scalar_type(), right.sizes());
  if (torch::allclose(yours, right, 1e-5, 1e-5)) return;
  const int64_t worst = (yours - right).abs().argmax().item<int64_t>();
  expect(false, "element ", worst, " is ", yours.flatten()[worst].item<double>(),
         ", and should be ", right.flatten()[worst].item<double>());
}

inline void expect_error(const std::function<void()>& body, const char* complaint) {
  try {
    body();
  } catch (const c10::Error&) {
    return;
  }
  expect(false, complaint);
}

// The events of this kind that `body` causes.
inline std::vector<glass::Event> events_of(const char* kind, const std::function<void()>& body) {
  glass::Trace trace;
  body();
  trace.stop();
  std::vector<glass::Event> events = trace.events();
  std::erase_if(events, [&](const glass::Event& event) { return event.kind != kind; });
  return events;
}

// Stops at the first step that fails, since the later ones build on it.
inline int run_steps(const std::vector<Step>& steps) {
  torch::manual_seed(0);
  size_t passed = 0;
  for (const Step& step : steps) {
    // The name goes out first, so that a crash shows where it happened.
    std::cout << passed + 1 << ". " << step.name << ": " << std::flush;
    try {
      step.run();
    } catch (const std::exception& error) {
      std::cout << "FAILED\n   " << error.what() << '\n';
      break;
    }
    std::cout << "ok\n";
    ++passed;
  }
  std::cout << passed << " of " << steps.size() << " steps pass.\n";
  return passed == steps.size() ? 0 : 1;
}

}  // namespace lab
