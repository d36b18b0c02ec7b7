// Those examples of fusion.py that C++ can show too. The site has a tab for each.
#include <glass/Compile.h>

#include <cstdio>

#include "book.h"

namespace {

using torch::Tensor;

// [show]
template <class Function, class... Tensors>
glass::Value program_of(Function function, const Tensors&... tensors) {
  const glass::Trace trace(glass::TraceOptions{.layers = {"kernel"}});
  glass::compile(function)(tensors...);
  for (const glass::Event& event : trace.events()) {
    if (event.kind == "program") return event.fields;
  }
  return {};
}

void show(const glass::Value& program) {
  for (const glass::Value& call : program["calls"].items()) {
    const std::string name = call["op"].text().substr(std::strlen("aten::"));
    std::string text = call["result"].text() + " = " + name.substr(0, name.find('.')) + "(";
    for (const glass::Value& argument : call["arguments"].items()) {
      text += (text.ends_with('(') ? "" : ", ") + argument.text();
    }
    const glass::Value& buffer = program["buffers"].items()[call["buffer"].integer()];
    const std::string steps = c10::str(c10::IntArrayRef(call["steps"].integers()));
    std::printf("%-36s steps %s, %s\n", (text + ")").c_str(), steps.c_str(),
                buffer["role"].text().c_str());
  }
  for (const glass::Value& step : program["steps"].items()) {
    const bool is_eager = step["kernel"].is_null();
    const int64_t moved = step[is_eager ? "eager_bytes" : "bytes"].integer();
    print((is_eager ? "eager" : step["kernel"].text()) + ":", moved >> 10, "KiB of",
          step["eager_bytes"].integer() >> 10);
  }
}
// [show]

// [norm]
Tensor rms_norm(const Tensor& x, const Tensor& weight) {
  return weight * (x * torch::rsqrt(x.pow(2).mean(-1, /*keepdim=*/true) + 1e-5));
}
// [norm]

void first() {
  // [first]
  show(program_of(rms_norm, torch::randn({256, 1024}), torch::randn({1024})));
  // [first]
}

void rotary() {
  // [rotary]
  const auto rotate = [](const Tensor& x, const Tensor& cos, const Tensor& sin) {
    const std::vector<Tensor> halves = x.chunk(2, -1);
    const Tensor straight = x * cos;
    return straight + torch::cat({-halves[1], halves[0]}, -1) * sin;
  };
  show(program_of(rotate, torch::randn({16, 256, 64}), torch::randn({256, 64}),
                  torch::randn({256, 64})));
  // [rotary]
}

void loops() {
  // [loops]
  const glass::Value program =
      program_of(rms_norm, torch::randn({256, 1024}), torch::randn({1024}));
  const glass::Value& step = program["steps"].items()[0];
  for (const glass::Value& line : step["schedule"].items()) print(line.text());
  print("");
  for (const glass::Value& line : step["loops"].items()) print(line.text());
  // [loops]
}

void sizes() {
  // [sizes]
  const auto scaled =
      glass::compile([](const Tensor& x, double rate) { return (x * rate + 1).relu(); });
  const glass::Trace trace(glass::TraceOptions{.layers = {"kernel"}});
  for (int step = 0; step < 20; ++step) {
    scaled(torch::ones({200 + step % 10, 512}), std::pow(0.9, step));
  }
  int programs = 0, kernels = 0;
  for (const glass::Event& event : trace.events()) {
    programs += event.kind == "program" && !event["reused"].truth();
    kernels += event.kind == "compile";
  }
  print(programs, "programs,", kernels, "kernel");
  // [sizes]
}

}  // namespace

int main() {
  torch::set_num_threads(2);
  return run_parts({{"first", first}, {"rotary", rotary}, {"loops", loops}, {"sizes", sizes}});
}
