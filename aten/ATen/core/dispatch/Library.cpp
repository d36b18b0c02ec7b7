#include <ATen/core/dispatch/Library.h>
#include <ATen/core/dispatch/Registry.h>

std::string c10::impl::infer_schema(const std::vector<std::string>& arguments,
                                    const std::vector<std::string>& results) {
  std::string text = "(";
  for (size_t i = 0; i < arguments.size(); ++i)
    text += str(i > 0 ? ", " : "", arguments[i], " _", i);
  text += ") -> (";
  for (size_t i = 0; i < results.size(); ++i) text += str(i > 0 ? ", " : "", results[i]);
  return text + ")";
}

namespace torch {

using c10::DispatchKey;
using c10::impl::Registry;

Library::Library(Kind kind, std::string ns, std::optional<DispatchKey> key, const char* file,
                 uint32_t line)
    : kind_(kind), namespace_(std::move(ns)), key_(key), file_(file), line_(line) {}

Library::~Library() {
  for (size_t i = undo_.size(); i-- > 0;) undo_[i]();
}

Library& Library::def(std::string_view schema) {
  citing_source([&] {
    TORCH_CHECK(kind_ != IMPL, "def() belongs in a TORCH_LIBRARY block, not in TORCH_LIBRARY_IMPL");
    const auto parsed = c10::FunctionSchema::parse(schema, namespace_);
    qualified(parsed.name());
    const c10::impl::OperatorEntry* entry = &Registry::get().define(parsed);
    undo_.emplace_back([entry] { Registry::get().undefine(*entry); });
  });
  return *this;
}

Library& Library::def(std::string_view name_or_schema, CppFunction function) {
  const size_t open = name_or_schema.find('(');
  def(std::string(name_or_schema) + (open == std::string_view::npos ? function.schema_ : ""));
  const std::string_view name = name_or_schema.substr(0, name_or_schema.find_first_of(" ("));
  return impl(name, DispatchKey::CompositeImplicitAutograd, std::move(function));
}

Library& Library::impl(std::string_view name, CppFunction function) {
  return impl(name, key_.value_or(DispatchKey::CompositeImplicitAutograd), std::move(function));
}

Library& Library::impl(std::string_view name, DispatchKey key, CppFunction function) {
  citing_source([&] { add_kernel(qualified(name), key, std::move(function)); });
  return *this;
}

Library& Library::fallback(CppFunction function) {
  citing_source([&] {
    TORCH_CHECK(namespace_ == "_" && key_, "fallback() belongs in TORCH_LIBRARY_IMPL(_, Key, m)");
    TORCH_CHECK(*key_ <= DispatchKey::Autograd, "there can be no fallback for ", *key_);
    TORCH_CHECK(function.schema_.empty(), "a fallback serves every signature, so it must be boxed");
    add_kernel("", *key_, std::move(function));
  });
  return *this;
}

std::string Library::qualified(std::string_view name) const {
  const size_t colons = name.find("::");
  if (colons == std::string_view::npos) return c10::str(namespace_, "::", name);
  TORCH_CHECK(name.substr(0, colons) == namespace_, name, " is not in the namespace ", namespace_);
  return std::string(name);
}

void Library::add_kernel(const std::string& name, DispatchKey key, CppFunction function) {
  const auto* kernel = Registry::get().add_kernel(name, key, std::move(function.kernel_),
                                                  {function.signature_, function.schema_});
  undo_.emplace_back([name, kernel] { Registry::get().remove_kernel(name, kernel); });
}

void Library::citing_source(const std::function<void()>& registration) const {
  try {
    registration();
  } catch (c10::Error& error) {
    error.add_context(c10::str("in the library ", namespace_, " at ", file_, ":", line_));
    throw;
  }
}

}  // namespace torch
