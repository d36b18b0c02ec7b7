/// \file
/// A backward graph as boxes and arrows, between reading it from the nodes and writing a picture.
#pragma once

#include <autograd/Node.h>

namespace glass::impl {

struct Drawing {
  enum class Shape : uint8_t { Result, Node, Leaf };

  struct Box {
    const char* colour() const;

    Shape shape;
    std::vector<std::string> lines;  ///< The first is its title.
    std::vector<size_t> next{};      ///< The boxes that its gradients flow to.
  };

  std::vector<Box> boxes;  ///< The first leads to all the others, and no path comes back.
};

std::string drawing_as_svg(const Drawing& drawing);

/// Shows `visit` a phrase such as "self: Float[2, 3], 24 bytes" for each tensor that `node` holds.
void for_each_saved_text(torch::autograd::Node& node,
                         c10::function_ref<void(const std::string&)> visit);

}  // namespace glass::impl
