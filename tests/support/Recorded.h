/// \file
/// Compares what a program wrote with what it wrote when it was built against libtorch.
#pragma once

#include <string>

namespace torch::test {

/// Fails the running test at each line of `text` that differs from the file's. A number may be off
/// by `tolerance` times the larger of 1 and its magnitude.
void expect_as_recorded(const std::string& text, const std::string& file, double tolerance);

}  // namespace torch::test
