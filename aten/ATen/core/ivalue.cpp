#include <ATen/core/ivalue.h>

#include <ostream>

namespace c10 {
namespace {

using CellPointer = intrusive_ptr<intrusive_ptr_target>;

const char* name_of(IValue::Tag tag) {
  static constexpr const char* kNames[] = {
      "None",      "Bool",    "Int",        "Double",   "Device",     "Tensor",
      "String",    "IntList", "DoubleList", "BoolList", "TensorList", "OptionalTensorList",
      "Generator", "Storage"};
  return kNames[static_cast<size_t>(tag)];
}

std::ostream& print_tensor(std::ostream& out, const at::Tensor& tensor) {
  if (!tensor.defined()) return out << "undefined";
  out << tensor.scalar_type() << tensor.sizes();
  return tensor.is_cpu() ? out : out << " on " << tensor.device();
}

template <class Items>
std::ostream& print_list(std::ostream& out, const Items& items) {
  const std::vector<IValue> boxed(items.begin(), items.end());
  return out << ArrayRef<IValue>(boxed);
}

}  // namespace

IValue::IValue(const Scalar& number) : integer_(0), tag_(Tag::Double) {
  if (number.isFloatingPoint()) {
    real_ = number.toDouble();
  } else {
    integer_ = number.toLong();
    tag_ = number.isBoolean() ? Tag::Bool : Tag::Int;
  }
}

IValue::IValue(std::string text) : IValue(Tag::String, std::move(text)) {}
IValue::IValue(IntArrayRef list) : IValue(Tag::IntList, DimVector(list)) {}
IValue::IValue(std::vector<double> list) : IValue(Tag::DoubleList, std::move(list)) {}
IValue::IValue(std::vector<bool> list) : IValue(Tag::BoolList, std::move(list)) {}
IValue::IValue(std::vector<at::Tensor> list) : IValue(Tag::TensorList, std::move(list)) {}
IValue::IValue(List<std::optional<at::Tensor>> list)
    : IValue(Tag::OptionalTensorList, std::move(list)) {}
IValue::IValue(at::Generator generator) : IValue(Tag::Generator, std::move(generator)) {}
IValue::IValue(Storage storage) : IValue(Tag::Storage, std::move(storage)) {}

void IValue::share(const IValue& other) noexcept {
  if (isTensor()) {
    ::new (&tensor_) at::Tensor(other.tensor_);
  } else {
    cell_ = CellPointer::reclaim_copy(other.cell_).release();
  }
}

void IValue::release() noexcept {
  if (isTensor()) {
    tensor_.~Tensor();
  } else {
    CellPointer::reclaim(cell_);
  }
}

Scalar IValue::toScalar() const {
  if (isBool()) return toBool();
  if (isInt()) return toInt();
  return toDouble();
}

std::string IValue::tagKind() const { return name_of(tag_); }

void IValue::fail_tag(Tag wanted) const {
  AT_ERROR("expected a boxed ", name_of(wanted), ", but the value is a ", name_of(tag_));
}

std::ostream& operator<<(std::ostream& out, const IValue& value) {
  using Tag = IValue::Tag;
  switch (value.tag()) {
    case Tag::Bool: return out << (value.toBool() ? "True" : "False");
    case Tag::Int: return out << value.toInt();
    case Tag::Double: return out << value.toDouble();
    case Tag::Device: return out << value.toDevice();
    case Tag::Tensor: return print_tensor(out, value.toTensor());
    case Tag::String: return out << '"' << value.toStringRef() << '"';
    case Tag::IntList: return out << value.toIntList();
    case Tag::DoubleList: return print_list(out, value.toDoubleVector());
    case Tag::BoolList: return print_list(out, value.toBoolList());
    case Tag::TensorList: return print_list(out, value.toTensorVector());
    case Tag::OptionalTensorList: return print_list(out, value.toOptionalTensorList());
    default: return out << value.tagKind();
  }
}

}  // namespace c10
