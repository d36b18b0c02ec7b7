#include <checks/Values.h>
#include <tiny/Dispatcher.h>

namespace tiny {
namespace {

constexpr KeySet kCpu = bit(Key::CPU), kCuda = bit(Key::CUDA), kCapture = bit(Key::Capture),
                 kAutograd = bit(Key::Autograd);

std::string names(KeySet keys) {
  std::vector<std::string> found;
  for (int k = 0; k < 32; ++k) {
    if (keys >> k & 1) found.push_back(k < kKeys ? name_of(static_cast<Key>(k)) : str("bit ", k));
  }
  return str(found);
}

Tensor with_node() {
  const Tensor x = full({2}, 1);
  x.impl().node = Ref(new Counted);
  return x;
}

void key_sets() {
  for (const auto& [keys, first] : {std::pair(kCpu, kCpu), {kCuda | kAutograd, kAutograd}}) {
    expect("the highest of " + names(keys), names(bit(highest(keys))), names(first),
           "Find the highest bit that is set. std::bit_width is one more than its number.");
  }
  expect("the keys of [CPU, Capture, Autograd] below Capture",
         names(below(kCpu | kCapture | kAutograd, Key::Capture)), names(kCpu),
         "Drop the key and all that are above it. bit(key) - 1 is a mask of those below.");
}

void collecting() {
  const Tensor plain = full({2}, 1);
  expect("the keys of (a plain tensor, one with a node, an integer)",
         names(keys_for_call({plain, with_node(), 7})), names(kCpu | kAutograd),
         "Every tensor counts, not only the first.");
  expect_error(
      "a call with a CPU tensor and a CUDA tensor",
      [&] { keys_for_call({plain, full({2}, 1, Device::CUDA)}); },
      "A kernel could read only one of them. Refuse a set that has both backends.");
  const KeyGuard capturing(included, Key::Capture), no_grad(excluded, Key::Autograd);
  expect("the keys of a tensor with a node, with Capture included and Autograd excluded",
         names(keys_for_call({with_node()})), names(kCpu | kCapture),
         "Add `included` with |, and take `excluded` away with & ~.");
  expect("the keys of a plain tensor, likewise", names(keys_for_call({plain})),
         names(kCpu | kCapture), "Excluding a key that is not there must change nothing.");
  const KeyGuard not_after_all(excluded, Key::Capture);
  expect("the keys when Capture is both included and excluded", names(keys_for_call({plain})),
         names(kCpu), "Exclusion comes last.");
}

std::vector<std::string> ran;

template <Key kKey>
Tensor layer(const Operator& op, KeySet keys, const Stack& arguments) {
  ran.emplace_back(name_of(kKey));
  expect(str("whether the kernel for ", name_of(kKey), " was passed the call's keys"),
         (keys & bit(kKey)) != 0 && (keys & kCpu) != 0, true, "Pass `keys` on as it is.");
  return kKey == Key::CPU ? arguments[0].tensor : redispatch(op, below(keys, kKey), arguments);
}

void dispatching() {
  const Operator& op = operator_named("probe");
  const auto check = [&](const char* what, const Tensor& x, const std::vector<std::string>& order,
                         const char* hint) {
    ran.clear();
    call(op, {x});
    expect(str("the kernels that ran for ", what), ran, order, hint);
  };
  register_kernel("probe", Key::CPU, layer<Key::CPU>);
  check("a plain tensor", full({2}, 1), {"CPU"}, "Call op.kernels[the highest key].");
  const std::string message = expect_error(
      "a key with no kernel and no fallback", [&] { call(op, {with_node()}); },
      "Skipping the key would silently lose the gradient.");
  if (message.find("probe") == message.npos || message.find("Autograd") == message.npos) {
    fail("the message", "one with `probe` and `Autograd`", message, "Use op.name and name_of().");
  }

  register_fallback(Key::Autograd, layer<Key::Autograd>);
  register_fallback(Key::Capture, layer<Key::Capture>);
  const KeyGuard capturing(included, Key::Capture);
  check("a tensor with a node, while capturing", with_node(), {"Autograd", "Capture", "CPU"},
        "Use the keys that you were passed, and the fallback where there is no kernel.");
  register_kernel("probe", Key::Autograd, layer<Key::CPU>);
  check("an operator whose own Autograd kernel logs \"CPU\"", with_node(), {"CPU"},
        "An operator's own kernel comes before the fallback.");
}

void falling_back() {
  register_kernel("scale", Key::CPU, [](const Operator&, KeySet, const Stack& arguments) {
    expect("the arguments that the CPU's kernel got", arguments.size(), 3,
           "Keep the integers too.");
    for (const Tensor& each : tensors_in(arguments)) {
      expect("whether a tensor that the CPU's kernel got is on the CPU",
             each.device() == Device::CPU, true, "Copy every tensor of the call.");
    }
    return native::mul(native::add(arguments[0].tensor, arguments[1].tensor),
                       full({}, arguments[2].integer));
  });
  const Tensor x = copy_to(tensor({2}, {1, 2}), Device::CUDA);
  const Tensor result = call(operator_named("scale"), {x, x, 10});
  expect_values("(x + x) * 10 for x = [1, 2]", result, {2}, {20, 40},
                "Return the kernel's result.");
  expect("whether the result is on the GPU", result.device() == Device::CUDA, true,
         "Copy it back.");
  expect("whether x is still on the GPU", x.device() == Device::CUDA, true, "Change only copies.");
}

}  // namespace
}  // namespace tiny

int main() {
  using namespace tiny;
  return run_tasks({{"key sets", key_sets},
                    {"the keys of a call", collecting},
                    {"finding the kernel", dispatching},
                    {"a fallback to the CPU", falling_back}});
}
