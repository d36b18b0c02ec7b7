// Stands in for programs/book.h while values are compared with libtorch's. The two libraries format
// tensors and word errors differently, and only one has traces, so this prints what both must
// share.
#pragma once

#include <torch/torch.h>

#include <initializer_list>
#include <iostream>
#include <type_traits>
#include <utility>

template <class T>
void print_value(const T& value) {
  if constexpr (std::is_same_v<T, torch::Tensor>) {
    if (!value.defined()) return print_value("undefined");
    std::cout << value.scalar_type() << value.sizes() << ' ';
    if (value.is_meta()) return;
    const torch::Tensor flat = value.detach().to(torch::kDouble).contiguous();
    for (int64_t i = 0; i < flat.numel(); ++i) print_value(flat.const_data_ptr<double>()[i]);
  } else {
    std::cout << std::boolalpha << value << ' ';
  }
}

// Were this a function, libtorch's at::print would win whenever the argument is one tensor.
inline constexpr auto print = [](const auto&... values) {
  (print_value(values), ...);
  std::cout << '\n';
};

template <class Body>
void print_trace(const Body& body) {
  body();
}

template <class Body>
void print_error(const Body& body) {
  try {
    body();
    print("no error");
  } catch (const std::exception&) {
    print("error");
  }
}

inline int run_parts(std::initializer_list<std::pair<const char*, void (*)()>> parts) {
  for (const auto& [name, part] : parts) {
    print("==", name);
    part();
  }
  return 0;
}
