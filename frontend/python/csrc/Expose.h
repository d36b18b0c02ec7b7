/// \file
/// Turns a C++ lambda into a Python function, method or property, converting by its signature.
///
/// This serves what is not an operator. Arguments are positional only: where users may give
/// keywords, a function in the package takes them.
#pragma once

#include <python/csrc/Convert.h>

namespace glass::python {
namespace detail {

template <class T>
T argument(PyObject* object) {
  if constexpr (c10::detail::Optional<T>) {
    return object == nullptr || object == Py_None ? T()
                                                  : T(from_python<typename T::value_type>(object));
  } else {
    TORCH_CHECK_TYPE(object != nullptr, "an argument is missing");
    return from_python<T>(object);
  }
}

// `self` is null for a function. Optional arguments at the end may be left out.
template <class Lambda, class Result, class... Args>
Ref invoke(Result (Lambda::* /*signature*/)(Args...) const, PyObject* self,
           std::span<PyObject* const> given) {
  std::array<PyObject*, sizeof...(Args) + 1> objects{self};
  const size_t first = self != nullptr ? 1 : 0;
  TORCH_CHECK_TYPE(first + given.size() <= sizeof...(Args), "expected at most ",
                   sizeof...(Args) - first, " arguments, not ", given.size());
  std::copy(given.begin(), given.end(), objects.begin() + first);
  return [&]<size_t... I>(std::index_sequence<I...>) {
    if constexpr (std::is_void_v<Result>) {
      Lambda()(argument<std::remove_cvref_t<Args>>(objects[I])...);
      return none();
    } else {
      return to_python(Lambda()(argument<std::remove_cvref_t<Args>>(objects[I])...));
    }
  }(std::index_sequence_for<Args...>());
}

template <class Lambda, bool kTakesSelf>
PyMethodDef define(const char* name, const char* doc) {
  const auto entry = +[](PyObject* self, PyObject* const* args, Py_ssize_t count) {
    return guarded([&] {
      return invoke(&Lambda::operator(), kTakesSelf ? self : nullptr,
                    {args, static_cast<size_t>(count)});
    });
  };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(entry)), METH_FASTCALL,
          doc};
}

}  // namespace detail

template <class Lambda>
PyMethodDef function(const char* name, const char* doc, Lambda /*body*/) {
  return detail::define<Lambda, false>(name, doc);
}

/// The lambda's first parameter is the object.
template <class Lambda>
PyMethodDef method(const char* name, const char* doc, Lambda /*body*/) {
  return detail::define<Lambda, true>(name, doc);
}

template <class Getter>
PyGetSetDef property(const char* name, const char* doc, Getter /*getter*/) {
  const auto get = [](PyObject* self, void*) {
    return guarded([&] { return detail::invoke(&Getter::operator(), self, {}); });
  };
  return {name, get, nullptr, doc, nullptr};
}

/// Deleting the property sets it to None.
template <class Getter, class Setter>
PyGetSetDef property(const char* name, const char* doc, Getter getter, Setter /*setter*/) {
  PyGetSetDef definition = property(name, doc, getter);
  definition.set = [](PyObject* self, PyObject* value, void*) {
    if (value == nullptr) value = Py_None;
    return guarded_status([&] { detail::invoke(&Setter::operator(), self, {&value, 1}); });
  };
  return definition;
}

}  // namespace glass::python
