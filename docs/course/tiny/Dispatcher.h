// The table of kernels, with a row for each operator and a column for each key.
#pragma once

#include <tiny/Loop.h>

namespace tiny {

// [keys]
enum class Key { CPU, CUDA, Capture, Autograd };  // The last runs first.
constexpr int kKeys = 4;

using KeySet = unsigned;  // Bit k stands for the key whose number is k.
constexpr KeySet bit(Key key) { return 1U << static_cast<int>(key); }

// What this thread adds to the keys of every call, and what it then takes away.
inline thread_local KeySet included = 0;
inline thread_local KeySet excluded = 0;
// [keys]

// [table]
// An argument of any type, in a box.
struct Value {
  Value(Tensor value) : tensor(std::move(value)) {}
  Value(int64_t value) : integer(value) {}
  Value(Sizes value) : sizes(std::move(value)) {}

  Tensor tensor;  // Undefined unless the argument is a tensor.
  int64_t integer = 0;
  Sizes sizes;
};
using Stack = std::vector<Value>;  // A call's arguments. Its tensors always come first.

struct Operator;
using Kernel = Tensor (*)(const Operator& op, KeySet keys, const Stack& arguments);

struct Operator {
  std::string name;
  bool is_pointwise = false;
  std::array<Kernel, kKeys> kernels{};
};

// For each key, the kernel of every operator that has none of its own.
inline std::array<Kernel, kKeys> fallbacks{};
// [table]

// The table's row of this name, which is made at first use and never moves.
inline Operator& operator_named(const std::string& name) {
  static std::map<std::string, Operator> table;
  return table.try_emplace(name, Operator{name}).first->second;
}

// These return a value so that a global's initialiser can call them, before main() starts.
inline bool register_kernel(const std::string& name, Key key, Kernel kernel) {
  operator_named(name).kernels[static_cast<int>(key)] = kernel;
  return true;
}
inline bool register_fallback(Key key, Kernel kernel) {
  fallbacks[static_cast<int>(key)] = kernel;
  return true;
}
inline bool register_pointwise(const std::string& name) {
  return operator_named(name).is_pointwise = true;
}

inline const char* name_of(Key key) {
  return std::array{"CPU", "CUDA", "Capture", "Autograd"}[static_cast<int>(key)];
}

// The keys that one tensor brings to a call.
inline KeySet keys_of(const Tensor& self) {
  const KeySet backend = bit(self.device() == Device::CPU ? Key::CPU : Key::CUDA);
  return self.impl().node.get() != nullptr ? backend | bit(Key::Autograd) : backend;
}

inline Tensors tensors_in(const Stack& arguments) {
  Tensors tensors;
  for (const Value& argument : arguments) {
    if (argument.tensor.defined()) tensors.push_back(argument.tensor);
  }
  return tensors;
}

// The same arguments with the tensors left undefined, for what must not keep them alive.
inline Stack without_tensors(Stack arguments) {
  for (Value& argument : arguments) argument.tensor = {};
  return arguments;
}

// Adds a key to `included` or `excluded` for as long as it lives.
class KeyGuard {
 public:
  KeyGuard(KeySet& set, Key key) : set_(set), before_(std::exchange(set, set | bit(key))) {}
  KeyGuard(const KeyGuard&) = delete;
  ~KeyGuard() { set_ = before_; }

 private:
  KeySet& set_;
  KeySet before_;
};

// These are yours, in Dispatcher.cpp.
Key highest(KeySet keys);
KeySet below(KeySet keys, Key key);
KeySet keys_for_call(const Stack& arguments);
Tensor redispatch(const Operator& op, KeySet keys, const Stack& arguments);

// Where every operator starts.
inline Tensor call(const Operator& op, const Stack& arguments) {
  return redispatch(op, keys_for_call(arguments), arguments);
}

}  // namespace tiny
