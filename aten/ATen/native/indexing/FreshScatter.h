/// \file
/// Lets an in-place scatter skip its first pass over the indices.
#pragma once

#include <utility>

namespace at::native {

/// While one lives, this thread scatters only into tensors that nobody will see if an index is bad,
/// as the zeros of a gradient are. A bad index still throws. See Note [Indices become offsets].
class FreshScatter {
 public:
  FreshScatter() : was_on_(std::exchange(flag(), true)) {}
  FreshScatter(const FreshScatter&) = delete;
  FreshScatter& operator=(const FreshScatter&) = delete;
  ~FreshScatter() { flag() = was_on_; }

  static bool is_on() { return flag(); }

 private:
  static bool& flag();

  bool was_on_;
};

}  // namespace at::native
