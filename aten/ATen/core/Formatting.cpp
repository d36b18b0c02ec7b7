#include <ATen/LoopPlan.h>
#include <ATen/SparseTensorImpl.h>
#include <ATen/core/Formatting.h>
#include <ATen/core/VariableHooksInterface.h>
#include <ATen/transforms/Transform.h>

#include <cmath>
#include <cstdio>
#include <iostream>

namespace at {
namespace {

using impl::PrintOptions;

constexpr int64_t kGap = -1;

// The indices to show along a dimension, with kGap where some are left out.
std::vector<int64_t> shown_indices(int64_t size, bool summarize, const PrintOptions& options) {
  std::vector<int64_t> indices;
  for (int64_t i = 0; i < size; ++i) {
    if (summarize && i == options.edgeitems && size > 2 * options.edgeitems) {
      indices.push_back(kGap);
      i = size - options.edgeitems;
    }
    if (i < size) indices.push_back(i);
  }
  return indices;
}

// Chooses one notation and one width for all the numbers that are shown.
class NumberStyle {
 public:
  NumberStyle(const std::vector<Scalar>& numbers, const PrintOptions& options)
      : precision_(options.precision) {
    double smallest = INFINITY;
    double largest = 0;
    const auto matters = [](const Scalar& x) {
      return !x.isFloatingPoint() || (std::isfinite(x.toDouble()) && x.toDouble() != 0);
    };
    for (const Scalar& number : numbers) {
      if (!matters(number)) continue;
      const double magnitude = std::abs(number.toDouble());
      whole_ &= magnitude == std::ceil(magnitude);
      smallest = std::min(smallest, magnitude);
      largest = std::max(largest, magnitude);
    }
    scientific_ = largest > 0 && options.sci_mode.value_or(largest / smallest > 1000 ||
                                                           largest > 1e8 || smallest < 1e-4);
    for (const Scalar& number : numbers) {
      if (matters(number)) width_ = std::max(width_, text(number).size());
    }
  }

  size_t width() const { return width_; }

  std::string padded(const Scalar& number) const {
    const std::string digits = text(number);
    return std::string(width_ - std::min(width_, digits.size()), ' ') + digits;
  }

  std::string text(const Scalar& number) const {
    if (number.isBoolean()) return number.toBool() ? "True" : "False";
    if (!number.isFloatingPoint()) return str(number);
    const double value = number.toDouble();
    if (std::isnan(value)) return "nan";
    const char* format = scientific_ ? "%.*e" : "%#.*f";
    const int precision = whole_ && !scientific_ ? 0 : precision_;
    std::string digits(static_cast<size_t>(std::snprintf(nullptr, 0, format, precision, value)),
                       ' ');
    std::snprintf(digits.data(), digits.size() + 1, format, precision, value);
    if (!whole_ && digits.ends_with('.')) digits.pop_back();
    return digits;
  }

 private:
  int precision_;
  bool whole_ = true;
  bool scientific_;
  size_t width_ = 1;
};

// Lays out the elements of a CPU tensor that has some.
class Printer {
 public:
  Printer(const Tensor& tensor, const PrintOptions& options)
      : tensor_(tensor),
        options_(options),
        summarize_(tensor.numel() > options.threshold),
        style_(shown(/*imaginary=*/false), options) {
    if (tensor.is_complex()) imaginary_style_.emplace(shown(/*imaginary=*/true), options);
  }

  std::string block(int64_t dim, int64_t offset, size_t indent) const {
    if (dim == tensor_.dim()) return element(at(offset));
    const bool is_row = dim + 1 == tensor_.dim();
    const auto room = options_.linewidth - static_cast<int64_t>(indent);
    const int64_t per_line =
        is_row ? std::max<int64_t>(1, room / static_cast<int64_t>(width() + 2)) : 1;
    const std::string line_break =
        "," + std::string(is_row ? 1 : static_cast<size_t>(tensor_.dim() - dim - 1), '\n') +
        std::string(indent + 1, ' ');

    std::string text = "[";
    int64_t count = 0;
    for (const int64_t i : shown_indices(tensor_.size(dim), summarize_, options_)) {
      if (count > 0) text += count % per_line == 0 ? line_break : ", ";
      ++count;
      if (i == kGap) {
        text += is_row && options_.edgeitems > 0 ? " ..." : "...";
      } else {
        text += block(dim + 1, offset + i * tensor_.stride(dim), indent + 1);
      }
    }
    return text + "]";
  }

 private:
  size_t width() const {
    return style_.width() + (imaginary_style_ ? imaginary_style_->width() + 1 : 0);
  }

  // Each part of a complex number has a style of its own, and only the real one is padded.
  std::string element(const Scalar& number) const {
    if (!imaginary_style_) return style_.padded(number);
    const c10::complex<double> z = number.toComplexDouble();
    const std::string imaginary = imaginary_style_->text(z.imag());
    return style_.padded(z.real()) + (imaginary.starts_with('-') ? "" : "+") + imaginary + "j";
  }

  Scalar at(int64_t offset) const {
    return impl::read_scalar(
        static_cast<const char*>(tensor_.data_ptr()) + offset * tensor_.element_size(),
        tensor_.scalar_type());
  }

  void collect(int64_t dim, int64_t offset, std::vector<Scalar>& numbers) const {
    if (dim == tensor_.dim()) return numbers.push_back(at(offset));
    for (const int64_t i : shown_indices(tensor_.size(dim), summarize_, options_)) {
      if (i != kGap) collect(dim + 1, offset + i * tensor_.stride(dim), numbers);
    }
  }

  std::vector<Scalar> shown(bool imaginary) const {
    std::vector<Scalar> numbers;
    collect(0, 0, numbers);
    if (!tensor_.is_complex()) return numbers;
    for (Scalar& number : numbers)
      number = imaginary ? number.toComplexDouble().imag() : number.toComplexDouble().real();
    return numbers;
  }

  const Tensor& tensor_;
  const PrintOptions& options_;
  bool summarize_;
  NumberStyle style_;
  std::optional<NumberStyle> imaginary_style_;
};

std::string size_note(const Tensor& tensor) {
  const std::string sizes = str(tensor.sizes());
  return str("size=(", sizes.substr(1, sizes.size() - 2), tensor.dim() == 1 ? ",)" : ")");
}

// What the elements alone do not tell.
std::vector<std::string> notes_on(const Tensor& tensor, bool shows_elements) {
  std::vector<std::string> notes;
  if (!tensor.is_cpu()) notes.push_back(str("device='", tensor.device(), "'"));
  if (tensor.is_sparse() || (shows_elements ? impl::print_options().edgeitems == 0
                                            : tensor.dim() != 1 || tensor.is_meta())) {
    notes.push_back(size_note(tensor));
  }
  if (tensor.is_sparse() && !tensor.is_meta())
    notes.push_back(str("nnz=", SparseTensorImpl::of(tensor).entries().values.size(0)));
  const ScalarType dtype = tensor.scalar_type();
  const bool is_evident = dtype == get_default_dtype_as_scalartype() ||
                          (shows_elements && (dtype == kLong || dtype == kBool ||
                                              dtype == get_default_complex_dtype()));
  if (!is_evident) notes.push_back(str("dtype=torch.", c10::impl::python_name(dtype)));
  if (tensor.is_sparse()) notes.emplace_back("layout=torch.sparse_coo");
  if (const std::string node = impl::GetVariableHooks()->grad_fn_name(tensor); !node.empty()) {
    // The namespace goes, but not those in the brackets of a name such as CppNode<my::Function>.
    notes.push_back(str("grad_fn=<", node.substr(node.rfind(':', node.find('<')) + 1), ">"));
  } else if (tensor.requires_grad()) {
    notes.emplace_back("requires_grad=True");
  }
  return notes;
}

std::string elements_of(const Tensor& tensor, size_t indent, const PrintOptions& options) {
  if (tensor.is_meta()) return "...";
  if (tensor.numel() == 0) return "[]";
  const bool is_readable = tensor.is_cpu() && !tensor.is_conj() && !tensor.is_neg();
  const Tensor on_host =
      is_readable ? tensor : tensor.detach().to(kCPU, tensor.scalar_type(), false, /*copy=*/true);
  return Printer(on_host, options).block(0, 0, indent);
}

// The indices and the values of a sparse tensor, one below the other.
std::string entries_of(const Tensor& tensor, size_t indent, const PrintOptions& options) {
  const auto part = [&](const std::string& start, const Tensor& array) {
    const bool is_blank = array.numel() == 0 || array.is_meta();
    return start + elements_of(array, indent + start.size(), options) +
           (is_blank ? ", " + size_note(array) : "") + ")";
  };
  const SparseEntries& entries = SparseTensorImpl::of(tensor).entries();
  return part("indices=tensor(", entries.indices) + ",\n" + std::string(indent, ' ') +
         part("values=tensor(", entries.values);
}

}  // namespace

PrintOptions& impl::print_options() {
  static constinit PrintOptions options;
  return options;
}

std::string impl::format_tensor(const Tensor& tensor, const std::string& prefix,
                                const PrintOptions& options) {
  if (!tensor.defined()) return prefix + "(undefined)";
  if (const WrapperImpl* wrapper = wrapper_of(tensor)) {
    static constexpr const char* kNames[] = {"BatchedTensor", "GradTrackingTensor",
                                             "GradTrackingTensor", "FunctionalTensor"};
    const Transform& owner = *wrapper->owner;
    return str(kNames[static_cast<size_t>(owner.type)], "(lvl=", owner.level,
               owner.type == TransformType::Vmap ? ", bdim=0" : "", ", value=\n",
               format_tensor(unwrap_from(owner, tensor), prefix, options), "\n)");
  }
  const AtLevel outside_transforms(nullptr);
  const size_t indent = prefix.size() + 1;
  const bool shows_elements = tensor.numel() > 0 && !tensor.is_meta();
  std::string text =
      prefix + "(" + (tensor.is_sparse() ? entries_of : elements_of)(tensor, indent, options);

  // The last line counts as two characters longer than it is, which gives the breaks that PyTorch
  // has.
  size_t column = text.size() - text.rfind('\n') + 1;
  if (tensor.is_sparse()) column = static_cast<size_t>(options.linewidth);  // Start a new line.
  for (const std::string& note : notes_on(tensor, shows_elements)) {
    const bool fits = static_cast<int64_t>(column + note.size() + 2) <= options.linewidth;
    text += (fits ? ", " : ",\n" + std::string(indent, ' ')) + note;
    column = (fits ? column + 2 : indent) + note.size();
  }
  return text + ")";
}

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  return out << impl::format_tensor(tensor);
}

std::ostream& print(std::ostream& out, const Tensor& tensor, int64_t linesize) {
  PrintOptions options = impl::print_options();
  options.linewidth = linesize;
  return out << impl::format_tensor(tensor, "tensor", options);
}

void print(const Tensor& tensor, int64_t linesize) { print(std::cout, tensor, linesize); }

}  // namespace at
