/// \file
/// Checks that show both sides of a comparison, and printing of the standard containers.
///
///     TORCH_CHECK_EQ(x.dim(), 2) << "x should be a matrix";
///
/// There is no `LOG` or `CHECK`, since other libraries define those.
#pragma once

#include <c10/util/Exception.h>

#include <functional>
#include <utility>
#include <vector>

namespace c10 {
namespace detail {

/// What there is to say about a comparison, which is nothing if it holds.
class Complaint {
 public:
  template <class A, class B, class Compare>
  Complaint(const char* condition, const A& a, const B& b, Compare holds) {
    if (C10_UNLIKELY(!holds(a, b)))
      text_ = str("expected ", condition, ", but they are ", a, " and ", b, ". ");
  }

  explicit operator bool() const { return !text_.empty(); }
  template <class T>
  Complaint& operator<<(const T& more) {
    text_ += str(more);
    return *this;
  }
  /// Takes `std::endl`.
  Complaint& operator<<(std::ostream& (*)(std::ostream&)) { return *this; }
  /// Throws. `&` binds less tightly than `<<`, so the text is complete by then.
  [[noreturn]] friend void operator&(SourceLocation location, const Complaint& complaint) {
    throw Error(location, complaint.text_);
  }

 private:
  std::string text_;
};

template <class Items>
std::ostream& print_spaced(std::ostream& out, const Items& items) {
  const char* separator = "";
  for (const auto& item : items) out << std::exchange(separator, " ") << item;
  return out;
}

}  // namespace detail

/// The items, printed with `delimiter` between them.
template <class Items>
std::string Join(const std::string& delimiter, const Items& items) {
  std::string text;
  bool is_first = true;
  for (const auto& item : items) text += str(std::exchange(is_first, false) ? "" : delimiter, item);
  return text;
}

}  // namespace c10

/// \cond
// As in libtorch, these stand in `std`, since only there does every caller's lookup find them.
namespace std {

template <class First, class Second>
ostream& operator<<(ostream& out, const pair<First, Second>& both) {
  return out << '(' << both.first << ", " << both.second << ')';
}

template <class T, class Allocator>
ostream& operator<<(ostream& out, const vector<T, Allocator>& items) {
  return c10::detail::print_spaced(out, items);
}

// Ordered maps and sets, without the cost of their headers.
template <class Tree>
  requires requires {
    typename Tree::key_compare;
    typename Tree::node_type;
  }
ostream& operator<<(ostream& out, const Tree& items) {
  return c10::detail::print_spaced(out, items);
}

}  // namespace std

#define TORCH_CHECK_OP(a, op, b, Compare)                                                         \
  while (auto complaint_ = ::c10::detail::Complaint(#a " " #op " " #b, a, b, ::std::Compare<>())) \
  C10_HERE& complaint_
/// \endcond

/// \name Throw c10::Error unless the comparison holds. `<<` adds to the message.
/// @{
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK_OP(a, ==, b, equal_to)
#define TORCH_CHECK_NE(a, b) TORCH_CHECK_OP(a, !=, b, not_equal_to)
#define TORCH_CHECK_LT(a, b) TORCH_CHECK_OP(a, <, b, less)
#define TORCH_CHECK_LE(a, b) TORCH_CHECK_OP(a, <=, b, less_equal)
#define TORCH_CHECK_GT(a, b) TORCH_CHECK_OP(a, >, b, greater)
#define TORCH_CHECK_GE(a, b) TORCH_CHECK_OP(a, >=, b, greater_equal)
/// @}

/// #TORCH_INTERNAL_ASSERT, but not evaluated where `NDEBUG` is defined.
#ifdef NDEBUG
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY(...) \
  while (false) TORCH_INTERNAL_ASSERT(__VA_ARGS__)
#else
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY(...) TORCH_INTERNAL_ASSERT(__VA_ARGS__)
#endif
