#include <checks/Values.h>

namespace tiny {
namespace {

// A tensor over the numbers 0 to 23, so that each element tells where it is stored.
Tensor over(const Sizes& sizes, const Sizes& strides, int64_t offset) {
  return Tensor(counting({24}).storage(), sizes, strides, offset);
}

void expect_view(const std::string& what, const Tensor& got, const Tensor& base, const Sizes& sizes,
                 const std::vector<float>& values, const std::string& hint) {
  expect(str("whether ", what, " shares its base's storage"),
         got.storage().get() == base.storage().get(), true, "A view copies no element.");
  expect(str("whether ", what, " has a TensorImpl of its own"), &got.impl() != &base.impl(), true,
         "A copy of a Tensor is the same tensor. Construct a new one, as detach does.");
  if (got.sizes() == sizes) {
    expect("the offset of " + what, got.offset(), static_cast<int64_t>(values[0]),
           "The base may have an offset already. The view starts from there.");
  }
  expect_values(str(what, ", to which you gave strides ", got.strides()), got, sizes, values, hint);
}

void strides() {
  const Sizes got = contiguous_strides({2, 3, 4});
  expect("the strides for sizes [2, 3, 4]", got, {12, 4, 1},
         got == Sizes{1, 2, 6} ? "That is column-major. Start from the last dimension."
                               : "A stride is the product of the sizes after it.");
  expect("the strides of a single number, whose sizes are []", contiguous_strides({}), {},
         "There is one stride for each size.");
}

void elements() {
  const Tensor x = over({3, 2}, {1, 6}, 2);
  const float& found = element(x, {2, 1});
  expect("where [2, 1] is stored, with strides [1, 6] and offset 2", &found - x.storage()->data, 10,
         "The place is the offset, plus each index times its stride. data() has the offset in it.");
}

void transposing() {
  const Tensor x = over({2, 3}, {6, 1}, 1);
  expect_view("the transpose of sizes [2, 3], strides [6, 1]", native::transpose(x, 0, 1), x,
              {3, 2}, {1, 7, 2, 8, 3, 9}, "Swap the two strides as well as the two sizes.");
  const Tensor y = over({2, 1, 3}, {12, 4, 1}, 0);
  expect_view("transpose(0, 2) of sizes [2, 1, 3]", native::transpose(y, 0, 2), y, {3, 1, 2},
              {0, 12, 1, 13, 2, 14}, "Swap the dimensions that are named.");
}

void narrowing() {
  const Tensor x = over({4, 2}, {6, 1}, 3);
  const Tensor rows = native::narrow(x, 0, 1, 2);
  expect("the offset of rows 1 and 2 of strides [6, 1], offset 3", rows.offset(), 9,
         "It is the place of the first element kept: the old offset, plus start times the stride.");
  expect_view("rows 1 and 2", rows, x, {2, 2}, {9, 10, 15, 16}, "No stride changes.");
  expect_view("column 1", native::narrow(x, 1, 1, 1), x, {4, 1}, {4, 10, 16, 22},
              "No stride changes, and only the size of `dim` does.");
}

void expanding() {
  const Tensor column = over({2, 1}, {6, 1}, 1), row = over({3}, {2}, 0);
  expect_view("sizes [2, 1] expanded to [2, 3]", native::expand(column, {2, 3}), column, {2, 3},
              {1, 1, 1, 7, 7, 7}, "Which stride gives the same element for every index?");
  expect_view("sizes [3] expanded to [2, 3]", native::expand(row, {2, 3}), row, {2, 3},
              {0, 2, 4, 0, 2, 4}, "Sizes are matched from the right. The new ones stand in front.");
  expect_error(
      "sizes [3] expanded to [3, 2]", [&] { native::expand(row, {3, 2}); }, "Only a 1 can grow.");
  expect_error(
      "sizes [2, 1] expanded to [2]", [&] { native::expand(column, {2}); },
      "No dimension can be dropped.");
}

void contiguity() {
  const auto check = [](const Sizes& sizes, const Sizes& strides, bool is, const char* hint) {
    expect(str("is_contiguous for sizes ", sizes, ", strides ", strides, " and offset 2"),
           is_contiguous(over(sizes, strides, 2)), is, hint);
  };
  check({2, 3}, {3, 1}, true, "The offset plays no part.");
  check({3, 2}, {1, 3}, false, "This is a transpose: the elements are in another order.");
  check({2, 3}, {6, 1}, false, "There are gaps between the rows.");
  check({2, 3}, {0, 1}, false, "The rows are the same memory.");
  check({1, 3}, {6, 1}, true, "The stride of a dimension of size 1 is never used.");
}

void viewing() {
  const Tensor x = over({2, 3}, {3, 1}, 6);
  expect_view("sizes [2, 3] viewed as [3, 2]", native::view(x, {3, 2}), x, {3, 2},
              {6, 7, 8, 9, 10, 11}, "The strides are those of a new tensor of the new sizes.");
  expect_error(
      "sizes [2, 3] viewed as [4]", [&] { native::view(x, {4}); }, "Compare the element counts.");
  expect_error(
      "a transpose viewed as [6]", [&] { native::view(native::transpose(x, 0, 1), {6}); },
      "No single stride walks 6, 9, 7, 10, 8, 11.");
}

}  // namespace
}  // namespace tiny

int main() {
  using namespace tiny;
  return run_tasks({{"contiguous strides", strides},
                    {"finding an element", elements},
                    {"transpose", transposing},
                    {"narrow", narrowing},
                    {"expand", expanding},
                    {"is_contiguous", contiguity},
                    {"view", viewing}});
}
