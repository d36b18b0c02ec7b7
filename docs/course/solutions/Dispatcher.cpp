// From a call's arguments to a set of keys, and from the highest key to a kernel.
#include <tiny/Dispatcher.h>

namespace tiny {

// Task 1. The key of the set that runs first. The set is not empty.
Key highest(KeySet keys) {
  // BEGIN SOLUTION
  return static_cast<Key>(std::bit_width(keys) - 1);
  // END SOLUTION
}

// Task 1. The keys of the set that run after `key`.
KeySet below(KeySet keys, Key key) {
  // BEGIN SOLUTION
  return keys & (bit(key) - 1);
  // END SOLUTION
}

// Task 2. The keys_of() all the tensors, plus `included`, less `excluded`. Tensors on two devices
// are an Error.
KeySet keys_for_call(const Stack& arguments) {
  // BEGIN SOLUTION
  KeySet keys = 0;
  for (const Tensor& tensor : tensors_in(arguments)) keys |= keys_of(tensor);
  const KeySet backends = bit(Key::CPU) | bit(Key::CUDA);
  require((keys & backends) != backends, "some of the tensors are on the CPU, and some on the GPU");
  return (keys | included) & ~excluded;
  // END SOLUTION
}

// Task 3. Run the operator's kernel for the highest key, or else that key's fallback. If there is
// neither, throw an Error that names the operator and the key.
Tensor redispatch(const Operator& op, KeySet keys, const Stack& arguments) {
  require(keys != 0, op.name, " was called with no key left");
  // BEGIN SOLUTION
  const Key key = highest(keys);
  const int column = static_cast<int>(key);
  const Kernel kernel = op.kernels[column] != nullptr ? op.kernels[column] : fallbacks[column];
  require(kernel != nullptr, op.name, " has no kernel for ", name_of(key));
  return kernel(op, keys, arguments);
  // END SOLUTION
}

namespace {

// Task 4. Serve any operator on the GPU with its CPU kernel. copy_to() moves a tensor.
Tensor cpu_fallback(const Operator& op, KeySet keys, const Stack& arguments) {
  // BEGIN SOLUTION
  Stack moved = arguments;
  for (Value& argument : moved) {
    if (argument.tensor.defined()) argument.tensor = copy_to(argument.tensor, Device::CPU);
  }
  return copy_to(redispatch(op, bit(Key::CPU), moved), Device::CUDA);
  // END SOLUTION
}

const bool has_fallback = register_fallback(Key::CUDA, cpu_fallback);

}  // namespace
}  // namespace tiny
