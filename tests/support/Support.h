/// \file
/// What every test file includes: GoogleTest, the library, and checks on tensors and errors.
///
/// The checks read elements through pointers and strides, so they rely on no kernel. Their work is
/// out of line, which keeps a test cheap to compile.
#pragma once

#include <glass/Trace.h>
#include <gtest/gtest.h>
#include <torch/library.h>
#include <torch/torch.h>

#include <limits>
#include <thread>
#include <typeinfo>

namespace torch::test {

using Values = std::vector<double>;
using Strings = std::vector<std::string>;

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr ScalarType kAllDtypes[] = {kBool, kByte, kChar,     kShort, kInt,
                                            kLong, kHalf, kBFloat16, kFloat, kDouble};
inline constexpr ScalarType kRealDtypes[] = {kHalf, kBFloat16, kFloat, kDouble};

/// How many elements past the first each one lies, with the last index running fastest.
std::vector<int64_t> offsets_of(IntArrayRef sizes, IntArrayRef strides);
/// The elements of a CPU tensor, in that order.
Values values_of(const Tensor& tensor);
/// Writes the elements of a CPU tensor, in that order.
void assign(const Tensor& tensor, const Values& values);
/// `value`, once it has been stored in `dtype`.
double rounded_to(ScalarType dtype, double value);
/// The gap between 1 and the next number of a real dtype; 0 for the others.
double epsilon_of(ScalarType dtype);

/// 0, 1, 2 and so on, with these sizes.
Tensor counting(IntArrayRef sizes, ScalarType dtype = kFloat);
/// A Double vector that requires a gradient.
Tensor leaf(const Values& values);

/// What is wrong with `actual`, or nothing. NaN matches NaN, and a number may be off by `tolerance`
/// times the larger of 1 and its magnitude.
std::string difference(const Values& actual, const Values& expected, double tolerance = 0);
/// The same for tensors, which must also agree in sizes and dtype.
std::string difference(const Tensor& actual, const Tensor& expected, double tolerance = 0);
/// Which of `pieces` is missing from `text`, or nothing.
std::string missing(const std::string& text, const Strings& pieces);
/// Nothing if `action` throws exactly a `type` whose text holds all of `pieces`.
std::string wrong_error(function_ref<void()> action, const std::type_info& type,
                        const Strings& pieces);

/// Fails the running test, unless `problem` is empty.
void report(const char* file, int line, const char* subject, const std::string& problem);

/// Collects this thread's warnings for as long as it lives.
class Warnings : WarningHandler {
 public:
  Strings texts;

 private:
  void process(const Warning& warning) override { texts.push_back(warning.msg()); }

  WarningUtils::WarningHandlerGuard guard_{this};
};

/// Sets the number of threads for as long as it lives.
class ThreadCount {
 public:
  explicit ThreadCount(int count) { set_num_threads(count); }
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;
  ~ThreadCount() { set_num_threads(previous_); }

 private:
  int previous_ = get_num_threads();
};

/// Runs `body(i)` on each of `count` threads at once.
void on_threads(int count, const std::function<void(int)>& body);

}  // namespace torch::test

#define EXPECT_NO_PROBLEM(subject, ...) \
  ::torch::test::report(__FILE__, __LINE__, subject, ::torch::test::__VA_ARGS__)

/// The tensor holds exactly these numbers.
#define EXPECT_VALUES(tensor, ...) \
  EXPECT_NO_PROBLEM(#tensor, difference(values_of(tensor), Values{__VA_ARGS__}))
/// The tensor holds these numbers, to six digits.
#define EXPECT_ABOUT(tensor, ...) \
  EXPECT_NO_PROBLEM(#tensor, difference(values_of(tensor), Values{__VA_ARGS__}, 1e-6))
/// Two tensors, or two lists of numbers, agree; within a tolerance if a third argument gives one.
#define EXPECT_SAME(...) EXPECT_NO_PROBLEM(#__VA_ARGS__, difference(__VA_ARGS__))
/// The value prints as this text.
#define EXPECT_PRINTS(value, text) EXPECT_EQ(::c10::str(value), text)
/// The text holds each of these pieces.
#define EXPECT_HOLDS(text, ...) EXPECT_NO_PROBLEM(#text, missing(text, {__VA_ARGS__}))
/// The expression throws exactly this type, with each of these pieces in its text.
#define EXPECT_RAISES(Type, expression, ...) \
  EXPECT_NO_PROBLEM(#expression,             \
                    wrong_error([&] { (void)(expression); }, typeid(Type), {__VA_ARGS__}))
/// The same, for a plain c10::Error.
#define EXPECT_ERROR(expression, ...) EXPECT_RAISES(::c10::Error, expression, __VA_ARGS__)
