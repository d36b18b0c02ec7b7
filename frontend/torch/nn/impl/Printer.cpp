#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/Stateless.h>

namespace torch::nn::impl {

Printer::Printer(std::ostream& out, const Module& module) : out_(out), flags_(out.flags()) {
  std::string_view name = module.name();
  if (name.ends_with("Impl")) name.remove_suffix(4);
  out_ << std::boolalpha << name << '(';
}

Printer::~Printer() {
  out_ << ')';
  out_.flags(flags_);
}

Printer& Printer::add(const char* name, c10::detail::Printable value) {
  out_ << std::exchange(separator_, ", ");
  if (name != nullptr) out_ << name << '=';
  value.print(out_, value.value);
  return *this;
}

void Empty::reset() {}

void Empty::pretty_print(std::ostream& out) const { const Printer call(out, *this); }

}  // namespace torch::nn::impl
