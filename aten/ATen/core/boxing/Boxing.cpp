#include <ATen/core/boxing/Boxing.h>

namespace c10::impl {

Stack box_all(std::initializer_list<Boxable> arguments) {
  Stack stack;
  stack.reserve(arguments.size());
  for (const Boxable& argument : arguments) stack.push_back(argument.box(argument.value));
  return stack;
}

void replace_top(Stack* stack, size_t count, std::initializer_list<Boxable> results) {
  // A result may be a reference to one of the arguments, so it is boxed before they go.
  Stack boxed = box_all(results);
  stack->resize(stack->size() - count);
  for (IValue& result : boxed) stack->push_back(std::move(result));
}

}  // namespace c10::impl
