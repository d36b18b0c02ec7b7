// The checks of the lab "Find and mend a stream race". None of them depends on timing.
#pragma once

#include <set>

#include "steps.h"

namespace lab {

inline int check_race(torch::Tensor (*sum_of_squares)(const std::vector<torch::Tensor>& batches)) {
  const torch::Tensor data = torch::arange(4000, torch::kFloat).view({4, 1000}) / 1000;
  const auto run = [&] { return sum_of_squares(data.unbind()); };
  glass::check_streams(true);

  const auto streams = [&] {
    std::set<int64_t> used;
    for (const glass::Event& work : events_of("work", [&] { run().item(); })) {
      used.insert(work["stream"].integer());
    }
    expect(used.size() > 1, "one stream does all the work, so nothing can overlap");
  };
  const auto waits = [&] {
    for (const glass::Event& sync : events_of("sync", run)) {
      expect(sync.name == "event", "the host waits for a whole ", sync.name);
    }
  };
  return run_steps({{"the race checker finds nothing", run},
                    {"the sum", [&] { expect_close(run().cpu(), data.square().sum()); }},
                    {"copies keep their own stream", streams},
                    {"the host waits for events at most", waits}});
}

}  // namespace lab
