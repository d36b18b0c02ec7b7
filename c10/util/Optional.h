/// \file
/// The names `c10::optional` and `c10::nullopt`, which many libtorch programs still use.
#pragma once

#include <optional>
#include <string_view>

namespace c10 {

using std::make_optional;
using std::nullopt;
using std::nullopt_t;
using std::optional;
using std::string_view;

}  // namespace c10
