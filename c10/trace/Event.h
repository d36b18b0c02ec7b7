/// \file
/// The things that a trace can say have happened.
///
/// Events are plain values. They hold no tensor and no node, so a trace keeps nothing alive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>

/// The recorder that every layer reports to.
namespace c10::trace {

/// An operator was called. It lasts until the call returns.
struct OperatorCall {
  std::string name;       ///< Such as "aten::add.Tensor".
  std::string arguments;  ///< Tensors as dtype and sizes, and other values as they are.
};

/// The dispatcher picked a column of an operator's table. It lasts until that kernel returns.
struct KeyPassed {
  const char* key;     ///< The column, such as "AutogradCPU".
  const char* origin;  ///< What fills it: a kernel of its own, a composite or a fallback.
};

/// A backend's loop was launched. It lasts until the launch returns.
struct KernelLaunch {
  std::string name;    ///< Such as "pointwise Add".
  std::string detail;  ///< How it runs, such as the SIMD target.
};

/// A storage got bytes.
struct Allocation {
  const void* address;  ///< The first byte. It only tells allocations apart.
  size_t bytes;         ///< How many.
  std::string device;   ///< Where.
};

/// A storage gave its bytes back.
struct Release {
  const void* address;  ///< What the Allocation said.
  size_t bytes;         ///< How many.
};

/// Autograd added a node to the graph.
struct NodeRecorded {
  std::string name;      ///< Such as "AddBackward0".
  uint64_t sequence_nr;  ///< Its place among the nodes that this thread made.
};

/// The engine ran a node. It lasts until the node returns.
struct NodeRun {
  std::string name;      ///< Such as "AddBackward0".
  uint64_t sequence_nr;  ///< What NodeRecorded said.
};

/// The engine walked a graph. It lasts until the walk is over.
struct BackwardPass {
  size_t nodes;  ///< How many nodes it found.
};

/// Any one of the above.
using Payload = std::variant<OperatorCall, KeyPassed, KernelLaunch, Allocation, Release,
                             NodeRecorded, NodeRun, BackwardPass>;

/// One entry of a trace.
struct Event {
  Payload payload;  ///< What happened.
  int64_t time_ns;  ///< When, on the steady clock.
  uint32_t thread;  ///< Which thread, counting from 0 in the order of their first events.
  uint32_t depth;   ///< How many lasting events on that thread enclose it.
};

}  // namespace c10::trace
