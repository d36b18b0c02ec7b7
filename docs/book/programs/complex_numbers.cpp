// Those examples of complex_numbers.py that C++ can show too. The site has a tab for each.
#include "book.h"

namespace {

void surprise() {
  // [surprise]
  const torch::Tensor z = torch::complex(torch::tensor({1.0, 3.0}), torch::tensor({2.0, -4.0}));
  const torch::Tensor w = z.conj();
  print(w);
  print(w.data_ptr() == z.data_ptr(), w.is_conj());
  z[0] = c10::complex<double>(0, 5);
  print(w);
  // [surprise]
}

void parts() {
  // [parts]
  const torch::Tensor z = torch::complex(torch::tensor({1.0, 3.0}), torch::tensor({2.0, -4.0}));
  print(torch::view_as_real(z));
  const torch::Tensor imag = torch::imag(z);
  print(imag, imag.strides(), imag.storage_offset());
  // [parts]
}

void resolved() {
  // [resolved]
  const c10::InferenceMode inference;  // Keeps the trace short.
  const torch::Tensor z = torch::complex(torch::tensor({1.0, 3.0}), torch::tensor({2.0, -4.0}));
  const torch::Tensor w = z.conj();
  print_trace([&] { return w.exp(); });
  // [resolved]
}

void gradient() {
  // [gradient]
  const torch::Tensor z = torch::complex(torch::tensor(3.0), torch::tensor(4.0)).requires_grad_();
  const torch::Tensor loss = z.abs().square();  // x² + y²
  loss.backward();
  print(z.grad());
  // [gradient]
}

void rotation() {
  // [rotation]
  const torch::Tensor z = torch::complex(torch::tensor(3.0), torch::tensor(4.0)).requires_grad_();
  torch::real(z * c10::complex<double>(0, 1)).backward();
  print(z.grad());
  // [rotation]
}

void negative() {
  // [negative]
  const torch::Tensor z = torch::complex(torch::tensor({1.0, 3.0}), torch::tensor({2.0, -4.0}));
  const torch::Tensor part = torch::imag(z.conj());
  part.fill_(7);
  print(part.is_neg(), z);
  // [negative]
}

}  // namespace

int main() {
  return run_parts({{"surprise", surprise},
                    {"parts", parts},
                    {"resolved", resolved},
                    {"gradient", gradient},
                    {"rotation", rotation},
                    {"negative", negative}});
}
