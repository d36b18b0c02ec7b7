// The programs of the chapter "Scalar and ScalarType".
#include <ATen/Dispatch.h>

#include <iomanip>
#include <vector>

#include "book.h"

namespace {

void surprise() {
  // [surprise]
  const torch::Tensor x = torch::ones({3}, torch::kHalf);

  const double number = 2.5;
  const torch::Tensor zero_dim = torch::full({}, 2.5, torch::kDouble);
  const torch::Tensor one_dim = torch::full({1}, 2.5, torch::kDouble);

  print("x * number:  ", (x * number).scalar_type());
  print("x * zero_dim:", (x * zero_dim).scalar_type());
  print("x * one_dim: ", (x * one_dim).scalar_type());
  // [surprise]
}

// [first]
void print_first(const torch::Tensor& t) {
  AT_DISPATCH_ALL_TYPES(t.scalar_type(), "print_first", [&] {
    const scalar_t first = *t.data_ptr<scalar_t>();
    print(first, "in", sizeof(scalar_t), "bytes");
  });
}
// [first]

void dispatch() {
  // [dispatch]
  print_first(torch::full({2}, 7, torch::kShort));
  print_first(torch::full({2}, 0.5, torch::kDouble));
  print_error([] { print_first(torch::ones({2}, torch::kBool)); });
  // [dispatch]
}

void narrow() {
  // [narrow]
  for (const float value : {1.001F, 257.0F, 70000.0F}) {
    print(value, " as Half:", float{c10::Half(value)},
          " as BFloat16:", float{c10::BFloat16(value)});
  }
  // [narrow]
}

void kinds() {
  // [kinds]
  print(c10::Scalar(true).type(), c10::Scalar(2).type(), c10::Scalar(2.5F).type());

  const c10::Scalar big = 300;
  print(big.to<float>());
  print_error([&] { return big.to<int8_t>(); });
  // [kinds]
}

void wrapped() {
  // [wrapped]
  const torch::Tensor x = torch::arange(3);
  const c10::InferenceMode no_autograd;  // Keeps the trace short.
  print_trace([&] { print((x * 2.5).scalar_type()); });
  // [wrapped]
}

void table() {
  const std::vector dtypes = {torch::kBool, torch::kByte,     torch::kChar,  torch::kLong,
                              torch::kHalf, torch::kBFloat16, torch::kFloat, torch::kDouble};
  const auto cell = [](const char* text) { std::cout << std::left << std::setw(10) << text; };
  cell("");
  for (const torch::ScalarType column : dtypes) cell(c10::toString(column));
  for (const torch::ScalarType row : dtypes) {
    std::cout << '\n';
    cell(c10::toString(row));
    for (const torch::ScalarType column : dtypes)
      cell(c10::toString(c10::promoteTypes(row, column)));
  }
  std::cout << '\n';
}

void in_place() {
  // [in_place]
  const torch::Tensor reals = torch::ones({2}, torch::kFloat);
  print(reals.add_(torch::ones({2}, torch::kDouble)).scalar_type());

  const torch::Tensor integers = torch::ones({2}, torch::kLong);
  print_error([&] { integers.mul_(0.5); });
  // [in_place]
}

void pixels() {
  // [pixels]
  const torch::Tensor pixels = torch::full({2}, 200, torch::kByte);
  print(pixels + 100);
  print(pixels + 100.0);
  // [pixels]
}

void guess() {
  // [guess]
  const torch::Tensor ints = torch::ones({2}, torch::kInt);
  print((ints * torch::full({}, 2, torch::kLong)).scalar_type());
  print((ints * torch::full({}, 2, torch::kDouble)).scalar_type());
  print((ints * torch::full({}, 2, torch::kHalf) * 2.5).scalar_type());
  print((ints / 2).scalar_type());
  print(ints.sum().scalar_type());
  // [guess]
}

void rounding() {
  // [rounding]
  const torch::Tensor id = torch::full({1}, 16777217, torch::kLong);
  print((id * 1.0).item<int64_t>());
  // [rounding]
}

}  // namespace

int main() {
  return run_parts({{"surprise", surprise},
                    {"dispatch", dispatch},
                    {"narrow", narrow},
                    {"kinds", kinds},
                    {"wrapped", wrapped},
                    {"table", table},
                    {"in_place", in_place},
                    {"pixels", pixels},
                    {"guess", guess},
                    {"rounding", rounding}});
}
