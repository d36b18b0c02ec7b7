// Equations for einsum, held against a model that loops over every index.
//
// An input is an equation and then, each after a semicolon, the operands' sizes as digits up to 3:
// "ij,jk->ik;23;32". Operands whose sizes are left out get 2 for each letter of their term.
#include <ATen/Functions.h>
#include <c10/core/impl/Strides.h>
#include <tests/fuzz/Target.h>

#include <algorithm>
#include <map>

namespace glass::fuzz {
namespace {

// A label is a letter, or for a dimension under "..." its place from the end, which is negative.
using Labels = std::vector<int64_t>;
using ByLabel = std::map<int64_t, int64_t>;

constexpr double kMostSteps = 2000;

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != text.npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.push_back(text);
  return parts;
}

bool is_letter(char symbol) { return (symbol | 32) >= 'a' && (symbol | 32) <= 'z'; }

Labels labels_of(std::string_view term, int64_t hidden) {
  const auto halves = split(term, "...");
  TORCH_CHECK(halves.size() <= 2);
  Labels labels;
  for (size_t half = 0; half < halves.size(); ++half) {
    for (int64_t place = -hidden; half == 1 && place < 0; ++place) labels.push_back(place);
    for (const char symbol : halves[half]) {
      TORCH_CHECK(is_letter(symbol) || symbol == ' ');
      if (symbol != ' ') labels.push_back(symbol);
    }
  }
  return labels;
}

// What an equation means for some operands. A bad one throws.
struct Model {
  std::vector<Labels> inputs;
  Labels output;
  ByLabel sizes;

  Model(std::string_view equation, at::TensorList operands) {
    const auto sides = split(equation, "->");
    const auto terms = split(sides[0], ",");
    TORCH_CHECK(sides.size() <= 2 && terms.size() == operands.size());
    ByLabel uses;
    for (size_t i = 0; i < terms.size(); ++i) {
      const int64_t hidden = operands[i].dim() - std::ranges::count_if(terms[i], is_letter);
      add_operand(labels_of(terms[i], hidden), operands[i].sizes());
      for (const int64_t label : inputs.back()) ++uses[label];
    }
    TORCH_CHECK(sizes.size() <= c10::impl::kMaxDims);
    if (sides.size() == 2) {
      output = labels_of(sides[1], std::distance(sizes.begin(), sizes.lower_bound(0)));
    } else {
      for (const auto& [label, count] : uses)
        if (label < 0 || count == 1) output.push_back(label);
    }
    for (const int64_t label : output) TORCH_CHECK(uses.erase(label) == 1);
  }

  void add_operand(const Labels& labels, c10::IntArrayRef given) {
    TORCH_CHECK(labels.size() == given.size());
    ByLabel own;
    for (size_t d = 0; d < labels.size(); ++d) {
      TORCH_CHECK(own.emplace(labels[d], given[d]).first->second == given[d]);
      int64_t& size = sizes.emplace(labels[d], 1).first->second;
      if (size == 1) size = given[d];
      TORCH_CHECK(given[d] == 1 || given[d] == size);
    }
    inputs.push_back(labels);
  }

  double steps() const {
    double product = 1;
    for (const auto& [label, size] : sizes) product *= std::max<int64_t>(size, 1);
    return product;
  }

  at::Tensor evaluate(at::TensorList operands) const {
    c10::DimVector shape;
    for (const int64_t label : output) shape.push_back(sizes.at(label));
    const at::Tensor result = at::zeros(shape, at::kDouble);
    int64_t count = 1;
    for (const auto& [label, size] : sizes) count *= size;
    ByLabel index;
    const auto element = [&](const at::Tensor& tensor, const Labels& labels) -> double& {
      int64_t offset = 0;
      for (int64_t d = 0; d < tensor.dim(); ++d)
        offset += index[labels[d]] % tensor.size(d) * tensor.stride(d);
      return tensor.data_ptr<double>()[offset];
    };
    for (int64_t step = 0; step < count; ++step) {
      int64_t rest = step;
      for (const auto& [label, size] : sizes)
        index[label] = std::exchange(rest, rest / size) % size;
      double product = 1;
      for (size_t i = 0; i < inputs.size(); ++i) product *= element(operands[i], inputs[i]);
      element(result, output) += product;
    }
    return result;
  }
};

// Its elements are small whole numbers, so sums are exact in any order. Undefined if too large.
at::Tensor operand_with(std::string_view digits, size_t seed) {
  c10::DimVector sizes;
  double count = 1;
  for (const char digit : digits) {
    sizes.push_back(static_cast<unsigned char>(digit) % 4);
    count *= std::max<int64_t>(sizes.back(), 1);
  }
  if (count > kMostSteps || sizes.size() > c10::impl::kMaxDims) return {};
  at::Tensor operand = at::empty(sizes, at::kDouble);
  for (int64_t i = 0; i < operand.numel(); ++i)
    operand.data_ptr<double>()[i] = static_cast<double>((i * i + 3 * i + seed) % 11) - 4;
  return operand;
}

bool run_einsum(std::string_view input) {
  const auto parts = split(input, ";");
  const auto terms = split(split(parts[0], "->")[0], ",");
  std::vector<at::Tensor> operands;
  for (size_t i = 0; i < std::max(terms.size(), parts.size() - 1) && i < 10; ++i) {
    const size_t letters = i < terms.size() ? std::ranges::count_if(terms[i], is_letter) : 0;
    operands.push_back(
        operand_with(i + 1 < parts.size() ? parts[i + 1] : std::string(letters, '2'), i));
    if (!operands.back().defined()) return false;
  }

  std::optional<Model> model;
  refusal_of([&] { model.emplace(parts[0], operands); });
  if (model && model->steps() > kMostSteps) return false;
  at::Tensor result;
  const auto error = refusal_of([&] { result = at::einsum(parts[0], operands); });
  require(model.has_value() != error.has_value(), error.value_or("a bad equation was accepted"));
  require(!model || result.equal(model->evaluate(operands)), "the result is wrong");
  return model.has_value();
}

Seeds einsum_seeds() {
  return {"ij,jk->ik;23;32",
          "ii",
          "ii->i;33",
          "bij , bjk;213;131",
          "...ij,j...->...i;3123;32",
          "a...B;2312",
          "i,j,k->kji;1;2;3",
          "ij,jk,kl,l->;20;03;31;2",
          ",->",
          "iji,j...;232;312"};
}

}  // namespace

const Target kEinsum = {"einsum", run_einsum, einsum_seeds};

}  // namespace glass::fuzz
