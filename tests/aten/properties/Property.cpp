#include <tests/aten/properties/Property.h>

namespace torch::test {

void Property::SetUp() {
  native::simd::limit_target(GetParam());
  ASSERT_EQ(get_cpu_capability(), GetParam());
}

void Property::TearDown() { native::simd::limit_target(outer_target_); }

void Property::for_cases(int count, function_ref<void()> check) {
  for (int seed = 0; seed < count && !HasFailure(); ++seed) {
    engine_.seed(seed);
    made_.clear();
    try {
      check();
    } catch (const Error& error) {
      ADD_FAILURE() << error.what();
    }
    EXPECT_FALSE(HasFailure()) << "in case " << seed << ", with" << made_;
  }
}

Sizes Property::any_sizes(int64_t least_rank) {
  Sizes sizes(least_rank + below(5 - least_rank));
  int64_t room = one_in(25) ? 80'000 : 5'000;
  const bool is_large = room > 5'000;
  for (int64_t& size : sizes) {
    size = one_of<int64_t>({1, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 33, 63, 65, 130, 513, 1025, 4097});
    size = is_large && &size == &sizes.back() ? room : std::min(size, room);
    room /= size;
  }
  for (size_t d = 1; d < sizes.size(); ++d) std::swap(sizes[d], sizes[below(d + 1)]);
  if (!sizes.empty() && one_in(30)) sizes[below(sizes.size())] = 0;
  return sizes;
}

Sizes Property::narrowed(const Sizes& sizes) {
  if (one_in(2)) return sizes;
  Sizes result(sizes.begin() + below(sizes.size() + 1), sizes.end());
  for (int64_t& size : result) size = one_in(3) ? 1 : size;
  return result;
}

Tensor Property::any_tensor(const Sizes& sizes, ScalarType dtype) {
  const bool is_permuted = one_in(2);
  const bool has_gaps = one_in(3);
  Sizes order;
  for (size_t d = sizes.size(); d-- > 0;) {
    order.push_back(d);
    if (is_permuted) std::swap(order.back(), order[below(order.size())]);
  }
  Sizes strides(sizes.size());
  int64_t step = has_gaps && one_in(2) ? 2 : 1;
  for (const int64_t d : order) {
    strides[d] = step;
    step *= std::max<int64_t>(sizes[d], 1) + (has_gaps ? below(2) : 0);
  }

  // Reading a gap spoils a result.
  const int64_t offset = below(4);
  Tensor result = at::full({step + offset}, isFloatingType(dtype) ? kNaN : 99, dtype)
                      .as_strided(sizes, strides, offset);
  Values values(result.numel());
  for (double& value : values) {
    const auto whole = static_cast<double>(dtype == kBool ? below(2) : below(17) - 8);
    value = isFloatingType(dtype) ? whole / 4 : dtype == kByte ? std::abs(whole) : whole;
  }
  assign(result, values);
  made_ += str("\n  ", dtype, result.sizes(), " with strides ", result.strides());
  return result;
}

std::vector<Tensor> call(const std::string& name, Stack arguments) {
  const size_t dot = name.find('.');
  const OperatorHandle op = Dispatcher::singleton().findSchemaOrThrow(
      ("aten::" + name.substr(0, dot)).c_str(), dot == std::string::npos ? "" : &name[dot + 1]);
  for (size_t i = arguments.size(); i < op.schema().arguments().size(); ++i) {
    arguments.push_back(op.schema().arguments()[i].default_value().value());
  }
  op.callBoxed(arguments);
  std::vector<Tensor> results;
  results.reserve(arguments.size());
  for (const IValue& result : arguments) results.push_back(result.toTensor());
  return results;
}

}  // namespace torch::test
