#include <c10/util/Demangle.h>
#include <torch/optim/impl/Fields.h>
#include <torch/serialize/archive.h>

#include <algorithm>

namespace torch::optim::impl {
namespace {

using at::Tensor;
using c10::IValue;
using Pair = std::tuple<double, double>;

// For callers that only read through the pointers.
std::vector<Field> fields_of(const HasFields& object) {
  return const_cast<HasFields&>(object).list_fields();
}

std::vector<Field> fields_to_serialize(const HasFields& object) {
  std::vector<Field> fields = fields_of(object);
  TORCH_CHECK(!fields.empty(), c10::demangle(typeid(object).name()),
              " must override both forms of serialize() to be saved or loaded");
  return fields;
}

// Python keeps a count of steps, and sometimes a learning rate, in a tensor.
double number_in(const IValue& value) {
  return value.isTensor() ? value.toTensor().item<double>() : value.toDouble();
}

void assign(double& member, const IValue& value) { member = number_in(value); }
void assign(bool& member, const IValue& value) { member = value.toScalar().toBool(); }
void assign(Tensor& member, const IValue& value) { member = value.toTensor(); }
void assign(int64_t& member, const IValue& value) {
  member = c10::Scalar(number_in(value)).toLong();
}
void assign(Pair& member, const IValue& value) {
  std::vector<double> numbers;
  if (value.isTuple()) {
    for (const IValue& item : value.toTupleRef().elements()) numbers.push_back(number_in(item));
  } else if (value.isDoubleList()) {
    numbers = value.toDoubleVector();
  } else {
    for (const IValue& item : value.toList()) numbers.push_back(number_in(item));
  }
  TORCH_CHECK(numbers.size() == 2, "expected two numbers, not ", numbers.size());
  member = {numbers[0], numbers[1]};
}

bool are_equal(const Field& a, const Field& b) {
  const auto compare = [&]<class T>(T* first) {
    const T& second = *std::get<T*>(b.member);
    if constexpr (std::same_as<T, Tensor>) {
      return first->defined() == second.defined() && (!second.defined() || first->equal(second));
    } else {
      return *first == second;
    }
  };
  return std::visit(compare, a.member);
}

}  // namespace

void write_fields(const HasFields& object, serialize::OutputArchive& archive) {
  for (const Field& field : fields_to_serialize(object)) {
    const IValue value = std::visit([](auto* member) { return IValue(*member); }, field.member);
    if (!value.isTensor() || value.toTensor().defined()) archive.write(field.name, value);
  }
}

void read_fields(HasFields& object, serialize::InputArchive& archive) {
  for (const Field& field : fields_to_serialize(object)) {
    IValue value;
    if (!archive.try_read(field.name, value) || value.isNone()) {
      TORCH_CHECK(field.is_optional || std::holds_alternative<Tensor*>(field.member),
                  archive.origin(), " has no `", field.name,
                  "`; was it saved by another kind of optimizer?");
      continue;
    }
    try {
      std::visit([&](auto* member) { assign(*member, value); }, field.member);
    } catch (const c10::Error& error) {
      AT_ERROR(archive.origin(), " has an unusable `", field.name, "`: ", error.msg());
    }
  }
}

bool have_equal_fields(const HasFields& a, const HasFields& b) {
  return std::ranges::equal(fields_of(a), fields_of(b), are_equal);
}

void inherit_fields(HasFields& object, const HasFields& source, const HasFields& untouched) {
  const std::vector<Field> own = object.list_fields();
  const std::vector<Field> offered = fields_of(source);
  const std::vector<Field> standard = fields_of(untouched);
  for (size_t i = 0; i < own.size(); ++i) {
    if (!are_equal(own[i], standard[i])) continue;
    std::visit([&]<class T>(T* member) { *member = *std::get<T*>(offered[i].member); },
               own[i].member);
  }
}

}  // namespace torch::optim::impl
