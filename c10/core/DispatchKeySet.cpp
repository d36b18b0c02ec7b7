#include <c10/core/DispatchKeySet.h>

#include <ostream>

namespace c10 {

std::string impl::key_names(DispatchKeySet keys) {
  std::string names;
  const auto append = [&](DispatchKey key) { names += (names.empty() ? "" : ", ") + str(key); };
  for (int number = 1; number <= kNumFunctionalities; ++number) {
    const auto functionality = static_cast<DispatchKey>(number);
    if (!keys.has(functionality)) continue;
    const size_t before = names.size();
    for (int bit = 0; bit < num_backends; ++bit) {
      const DispatchKey key =
          toRuntimePerBackendFunctionalityKey(functionality, static_cast<BackendComponent>(bit));
      if (key != functionality && keys.has(key)) append(key);
    }
    if (names.size() == before) append(functionality);
  }
  return names;
}

std::string toString(DispatchKeySet keys) {
  return "DispatchKeySet(" + impl::key_names(keys) + ")";
}

std::ostream& operator<<(std::ostream& out, DispatchKeySet keys) { return out << toString(keys); }

}  // namespace c10
