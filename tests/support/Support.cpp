#include <c10/util/Demangle.h>
#include <tests/support/Support.h>

#include <iomanip>

namespace torch::test {

std::vector<int64_t> offsets_of(IntArrayRef sizes, IntArrayRef strides) {
  std::vector<int64_t> offsets{0};
  for (size_t d = 0; d < sizes.size(); ++d) {
    const int64_t size = sizes[d];
    const int64_t stride = strides[d];
    std::vector<int64_t> deeper(offsets.size() * size);
    int64_t* next = deeper.data();
    for (const int64_t offset : offsets) {
      for (int64_t i = 0; i < size; ++i) *next++ = offset + i * stride;
    }
    offsets = std::move(deeper);
  }
  return offsets;
}

namespace {

Tensor whole_storage_of(const Tensor& tensor) {
  const auto count = static_cast<int64_t>(tensor.storage().nbytes() / tensor.itemsize());
  return tensor.data().as_strided({count}, {1}, 0);
}

// A copy of the storage, with the same view of it.
Tensor mirrored_on(Device device, const Tensor& tensor) {
  return whole_storage_of(tensor).to(device).as_strided(tensor.sizes(), tensor.strides(),
                                                        tensor.storage_offset());
}

}  // namespace

Values values_of(const Tensor& tensor) {
  if (tensor.defined() && tensor.device().is_accelerator())
    return values_of(mirrored_on(kCPU, tensor));
  TORCH_CHECK(tensor.is_cpu(), "the test wanted the elements of a ", tensor.toString());
  const std::vector<int64_t> offsets = offsets_of(tensor.sizes(), tensor.strides());
  Values values(offsets.size());
  c10::impl::visit_dtype(tensor.scalar_type(), [&]<class T>() {
    const T* data = tensor.data_ptr<T>();
    for (size_t i = 0; i < offsets.size(); ++i) values[i] = static_cast<double>(data[offsets[i]]);
  });
  return values;
}

void assign(const Tensor& tensor, const Values& values) {
  if (tensor.device().is_accelerator()) {
    const Tensor on_host = mirrored_on(kCPU, tensor);
    assign(on_host, values);
    whole_storage_of(tensor).copy_(whole_storage_of(on_host));
    return;
  }
  const std::vector<int64_t> offsets = offsets_of(tensor.sizes(), tensor.strides());
  TORCH_CHECK(offsets.size() == values.size(), values.size(), " values for ", tensor.sizes());
  c10::impl::visit_dtype(tensor.scalar_type(), [&]<class T>() {
    T* data = tensor.data_ptr<T>();
    for (size_t i = 0; i < offsets.size(); ++i) data[offsets[i]] = convert<T>(values[i]);
  });
}

double rounded_to(ScalarType dtype, double value) {
  return c10::impl::visit_dtype(dtype,
                                [&]<class T>() { return static_cast<double>(convert<T>(value)); });
}

double epsilon_of(ScalarType dtype) {
  return c10::impl::visit_dtype(
      dtype, []<class T>() { return static_cast<double>(std::numeric_limits<T>::epsilon()); });
}

Tensor counting(IntArrayRef sizes, ScalarType dtype) {
  Tensor result = at::empty(sizes, dtype);
  Values values(result.numel());
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i);
  assign(result, values);
  return result;
}

Tensor leaf(const Values& values) { return tensor(values, dtype(kDouble).requires_grad(true)); }

std::string difference(const Values& actual, const Values& expected, double tolerance) {
  if (actual.size() != expected.size()) {
    return str("there are ", actual.size(), " elements, not ", expected.size());
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    const double a = actual[i];
    const double b = expected[i];
    if (a == b || (std::isnan(a) && std::isnan(b))) continue;
    if (std::isfinite(b) && std::abs(a - b) <= tolerance * std::max(1.0, std::abs(b))) continue;
    const std::string all = actual.size() <= 24 ? str(" in ", ArrayRef<double>(actual)) : "";
    return str(std::setprecision(12), "element ", i, " is ", a, ", not ", b, all);
  }
  return "";
}

std::string difference(const Tensor& actual, const Tensor& expected, double tolerance) {
  if (actual.toString() != expected.toString() || actual.sizes() != expected.sizes()) {
    return str("it is a ", actual.toString(), actual.sizes(), ", not a ", expected.toString(),
               expected.sizes());
  }
  return actual.defined() ? difference(values_of(actual), values_of(expected), tolerance) : "";
}

std::string missing(const std::string& text, const Strings& pieces) {
  for (const std::string& piece : pieces) {
    if (text.find(piece) == std::string::npos) return str("'", piece, "' is not in: ", text);
  }
  return "";
}

std::string wrong_error(function_ref<void()> action, const std::type_info& type,
                        const Strings& pieces) {
  try {
    action();
  } catch (const std::exception& error) {
    if (typeid(error) == type) return missing(error.what(), pieces);
    return str("it threw a ", demangle(typeid(error).name()), ": ", error.what());
  }
  return "it threw nothing";
}

void report(const char* file, int line, const char* subject, const std::string& problem) {
  if (!problem.empty()) ADD_FAILURE_AT(file, line) << subject << ": " << problem;
}

void on_threads(int count, const std::function<void(int)>& body) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(body, i);
  for (std::thread& thread : threads) thread.join();
}

}  // namespace torch::test
