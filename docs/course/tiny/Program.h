// A function's calls as data, so that a pass can rearrange them before they run again.
#pragma once

#include <Operators.h>

namespace tiny {

// [program]
// One value: an input, a constant, or the result of a call. Its number is its place in `values`.
struct Instruction {
  const Operator* op = nullptr;  // Null for an input or a constant.
  std::vector<int> inputs;       // The numbers of the call's tensors, which all come earlier.
  Stack arguments;               // Without the tensors.
  Sizes sizes;
  Tensor constant;
};

struct Program {
  std::vector<Instruction> values;  // The function's inputs are the first.
  std::vector<int> outputs;
};

// Calls that run as one kernel.
struct Group {
  std::vector<int> members;
  std::vector<int> reads;   // The values that it loads from memory.
  std::vector<int> writes;  // The members that it stores to memory.
};
// [program]

using Function = std::function<Tensors(const Tensors&)>;

// Builds a program while its function runs.
class Recorder {
 public:
  // The number of the value that `tensor` is. One that was never seen becomes a constant.
  int number_of(const Tensor& tensor);
  // Adds `instruction`, and remembers that `result` is its value.
  void append(Instruction instruction, const Tensor& result);
  // Remembers that `tensor` is the value with this number.
  void bind(const Tensor& tensor, int number);

  Program program;
  static inline Recorder* current = nullptr;

 private:
  // It holds each tensor, so that no later one gets the same address.
  std::map<const TensorImpl*, std::pair<Tensor, int>> numbers_;
};

// Runs `function` once, with the key Capture included, and returns what it called.
Program capture(const Function& function, const Tensors& inputs);

// These are yours, in Fusion.cpp.
std::vector<bool> find_live(const Program& program);
std::vector<Group> find_groups(const Program& program, const std::vector<bool>& live);
void find_traffic(const Program& program, const std::vector<bool>& live, Group& group);
std::string write_kernel(const Program& program, const Group& group);

// A function, captured and fused for CPU tensors of these sizes.
class Compiled {
 public:
  Compiled(const Function& function, const Tensors& inputs);
  Tensors operator()(const Tensors& inputs) const;

  Program program;
  std::vector<Group> groups;

 private:
  size_t input_count_;
  std::vector<Run> kernels_;  // For each group; empty unless it is pointwise.
};

}  // namespace tiny
