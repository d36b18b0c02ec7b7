/// \file
/// Shows what a tensor is made of, and the graph behind it. Neither needs a trace.
///
///     std::cout << glass::explain(x.t());
///     glass::graph(loss, net.named_parameters().pairs()).save("loss.svg");
#pragma once

#include <ATen/core/TensorBody.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace glass {

namespace impl {
struct Drawing;
}

/// The anatomy of `tensor`: its TensorImpl, storage, keys, counts, base and history.
std::string explain(const at::Tensor& tensor);

/// A picture of a backward graph as it was when graph() was called. It holds no tensor and no node.
class Graph {
 public:
  /// The picture in Graphviz's language.
  std::string dot() const;
  /// The picture itself, which needs no Graphviz.
  std::string svg() const;
  /// Writes one of those two, by the ending of `path`: `.dot`, `.gv` or `.svg`.
  void save(const std::string& path) const;

  /// \cond
  explicit Graph(std::shared_ptr<const impl::Drawing> drawing) : drawing_(std::move(drawing)) {}
  /// \endcond

 private:
  std::shared_ptr<const impl::Drawing> drawing_;
};

/// The nodes that `tensor.backward()` would run, with what they saved. `names` are for its leaves.
Graph graph(const at::Tensor& tensor,
            const std::vector<std::pair<std::string, at::Tensor>>& names = {});

}  // namespace glass
