// Those examples of tracing.py that C++ can show too. The site has a tab for each.
#include "book.h"

int main() {
  Parts parts;
  parts.begin("steps");
  // [steps]
  torch::manual_seed(0);
  torch::nn::Sequential model(torch::nn::Linear(8, 16), torch::nn::Tanh(),
                              torch::nn::Linear(16, 1));
  torch::optim::Adam optimizer(model->parameters());

  glass::Trace trace(glass::TraceOptions{.steps = "3"});
  for (int step = 0; step < 100; ++step) {
    optimizer.zero_grad();
    model(torch::randn({4, 8})).sum().backward();
    optimizer.step();
  }
  trace.stop();

  print(trace.kept());
  for (const glass::Event& event : trace.events()) {
    if (event["flops"].is_null() || event["module"].is_null()) continue;
    const std::string phase = event["phase"].is_null() ? "forward" : event["phase"].text();
    std::printf("%-10s%-14s%-22s%5.0f FLOPs\n", phase.c_str(), event["module"].text().c_str(),
                event.name.c_str(), event["flops"].real());
  }
  // [steps]

  parts.begin("nodes");
  // [nodes]
  for (const glass::Event& event : trace.events()) {
    if ((event.kind == "node" || event.kind == "node_run") && event.name == "AddmmBackward0") {
      std::printf("%-10s#%-4.0f%s\n", event.kind.c_str(), event["node"].real(),
                  event["module"].text().c_str());
    }
  }
  // [nodes]

  parts.begin("roles");
  // [roles]
  for (const glass::Event& event : trace.events()) {
    if (event.kind == "storage_new" && event["owner"].text() == "Sequential.0") {
      const glass::Value& role = event["role"];
      print(event["bytes"].integer(), "bytes:", role.is_null() ? "temporary" : role.text());
    }
  }
  // [roles]

  parts.begin("values");
  // [values]
  const torch::Tensor x = torch::tensor({1.0, 2.0}, torch::requires_grad());
  const glass::Trace with_values(glass::TraceOptions{.values = true});
  (x * 3).square().sum().backward();
  for (const glass::Event& event : with_values.events()) {
    if (event.kind != "node_run") continue;
    std::vector<double> values;
    for (const auto& value : event["grads"].items()[0]["values"].items()) {
      values.push_back(value.real());
    }
    print(event.name, "is given", c10::ArrayRef<double>(values));
  }
  // [values]
}
