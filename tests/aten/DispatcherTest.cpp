#include <tests/support/Support.h>

namespace torch::test {
namespace {

using Unary = Tensor(const Tensor&);

OperatorHandle find(const char* name, const char* overload = "") {
  return Dispatcher::singleton().findSchemaOrThrow(name, overload);
}

Tensor twice(const Tensor& x) { return x * 2; }

}  // namespace

// The kernel comes first, since blocks may run in any order.
TORCH_LIBRARY_IMPL(by_macro, CPU, m) { m.impl("twice", twice); }
TORCH_LIBRARY(by_macro, m) { m.def("twice(Tensor x) -> Tensor"); }
TORCH_LIBRARY_FRAGMENT(by_macro, m) {
  m.def("repeat",
        [](const std::string& text, int64_t count) { return std::tuple(text + text, 2 * count); });
}

namespace {

TEST(TorchLibrary, BlocksRegisterBeforeMain) {
  EXPECT_VALUES(find("by_macro::twice").typed<Unary>().call(counting({2})), 0, 2);
  EXPECT_TRUE(find("by_macro::twice").hasKernelForDispatchKey(DispatchKey::CPU));
}

TEST(TorchLibrary, SchemaIsInferredFromTheFunction) {
  EXPECT_PRINTS(find("by_macro::repeat").schema(),
                "by_macro::repeat(str _0, int _1) -> (str, int)");
  Stack stack{"ab", 4};
  find("by_macro::repeat").callBoxed(stack);
  EXPECT_PRINTS(ArrayRef<IValue>(stack), "[\"abab\", 8]");
}

Strings visited;

// Defines `demo::op`, whose kernels note that they ran.
class Dispatch : public testing::Test {
 protected:
  Dispatch() {
    visited.clear();
    library_.def("op(Tensor x) -> Tensor");
  }

  static CppFunction noting(const char* name) {
    return [name](const Tensor& x) {
      visited.emplace_back(name);
      return x.clone();
    };
  }
  static Library library_for(const char* ns, DispatchKey key) {
    return {Library::IMPL, ns, key, __FILE__, __LINE__};
  }
  static Tensor call(const Tensor& x) { return find("demo::op").typed<Unary>().call(x); }

  Library library_{Library::DEF, "demo", std::nullopt, __FILE__, __LINE__};
};

TEST_F(Dispatch, TensorsDevicePicksTheKernel) {
  library_.impl("op", DispatchKey::CPU, noting("cpu"))
      .impl("op", DispatchKey::Meta, noting("meta"));
  call(ones({1}, kMeta));
  call(ones({1}));
  EXPECT_EQ(visited, (Strings{"meta", "cpu"}));
}

TEST_F(Dispatch, MissingKernelNamesTheBackendsThatHaveOne) {
  library_.impl("op", DispatchKey::CPU, twice);
  EXPECT_RAISES(NotImplementedError, call(ones({1}, kMeta)), "demo::op", "Meta", "runs on CPU");
  EXPECT_RAISES(NotImplementedError, call(Tensor()), "demo::op", "no tensor");
}

TEST_F(Dispatch, OwnKernelBeatsExplicitCompositeWhichBeatsImplicit) {
  library_.impl("op", DispatchKey::CompositeImplicitAutograd, noting("implicit"));
  call(ones({1}));
  library_.impl("op", DispatchKey::CompositeExplicitAutograd, noting("explicit"));
  call(ones({1}));
  library_.impl("op", DispatchKey::CPU, noting("cpu"));
  call(ones({1}));
  call(ones({1}, kMeta));
  EXPECT_EQ(visited, (Strings{"implicit", "explicit", "cpu", "explicit"}));
}

TEST_F(Dispatch, ImplicitCompositeGetsItsGradientFromItsParts) {
  library_.impl("op", twice);
  const Tensor x = leaf({1});
  call(x).backward();
  EXPECT_VALUES(x.grad(), 2);
  EXPECT_HOLDS(find("demo::op").dumpComputedTable(), "AutogradCPU: CompositeImplicitAutograd",
               "ADInplaceOrView: fallthrough");
}

TEST_F(Dispatch, KernelWithNoDerivativeFailsOnlyInBackward) {
  library_.impl("op", DispatchKey::CPU, [](const Tensor& x) { return x.detach() * 2; });
  const Tensor y = call(leaf({1}));
  EXPECT_VALUES(y, 2);
  EXPECT_RAISES(NotImplementedError, y.backward(), "demo::op", "no derivative");
}

TEST_F(Dispatch, WriteWithNoDerivativeFailsInBackwardUnlessItsPartsRecordIt) {
  library_.def("raw_(Tensor(a!) x) -> ()").def("recorded_(Tensor(a!) x) -> ()");
  library_.impl("raw_", DispatchKey::CPU, [](const Tensor& x) { *x.data_ptr<double>() *= 2; });
  library_.impl("recorded_", DispatchKey::CPU, [](const Tensor& x) { x.mul_(2); });
  const auto gradient = [](const char* name, bool through_view) {
    const Tensor x = leaf({1});
    const Tensor y = x * 1;
    find(name).typed<void(const Tensor&)>().call(through_view ? y[0] : y);
    return autograd::grad({y}, {x})[0];
  };
  for (const bool through_view : {false, true}) {
    EXPECT_VALUES(gradient("demo::recorded_", through_view), 2);
    EXPECT_RAISES(NotImplementedError, gradient("demo::raw_", through_view), "demo::raw_");
  }
}

TEST_F(Dispatch, RedispatchGoesOnToTheNextKey) {
  library_.impl("op", DispatchKey::CPU, noting("cpu"));
  library_.impl("op", DispatchKey::Autograd, [](DispatchKeySet keys, const Tensor& x) {
    visited.push_back(str(keys.highestPriorityTypeId()));
    return find("demo::op").typed<Unary>().redispatch(keys & after_autograd_keyset, x);
  });
  call(ones({1}));
  EXPECT_EQ(visited, (Strings{"AutogradCPU", "cpu"}));
}

TEST_F(Dispatch, FallthroughSkipsAKeyOnOneBackendOnly) {
  library_.impl("op", DispatchKey::CPU, noting("cpu"));
  library_.impl("op", DispatchKey::Autograd, noting("autograd"));
  library_.impl("op", DispatchKey::AutogradCPU, CppFunction::makeFallthrough());
  call(ones({1}));
  call(ones({1}, kMeta));
  EXPECT_EQ(visited, (Strings{"cpu", "autograd"}));
}

TEST_F(Dispatch, DestroyingALibraryTakesItsRegistrationsBack) {
  {
    Library overrides = library_for("aten", DispatchKey::CPU);
    overrides.impl("neg", twice);
    EXPECT_VALUES(ones({1}).neg(), 2);
    Library(Library::FRAGMENT, "demo", std::nullopt, __FILE__, __LINE__).def("brief", twice);
  }
  EXPECT_VALUES(ones({1}).neg(), -1);
  EXPECT_FALSE(Dispatcher::singleton().findSchema({"demo::brief", ""}));
}

void note_and_pass_on(const OperatorHandle& op, DispatchKeySet keys, Stack* stack) {
  visited.push_back(toString(op.operator_name()));
  const c10::impl::ExcludeDispatchKeyGuard only_once(DispatchKey::Python);
  op.redispatchBoxed(keys & DispatchKeySet(DispatchKeySet::FULL_AFTER, DispatchKey::Python), stack);
}

TEST_F(Dispatch, OneBoxedFallbackServesEverySignature) {
  Library fallbacks = library_for("_", DispatchKey::Python);
  fallbacks.fallback(CppFunction::makeFromBoxedFunction<note_and_pass_on>());
  const Tensor x = counting({2});
  Tensor values = empty({});
  Tensor indices = empty({}, kLong);
  {
    const c10::impl::IncludeDispatchKeyGuard watching(DispatchKey::Python);
    EXPECT_EQ(&x.add_(x, 2), &x);
    EXPECT_VALUES(cat({x, x}), 0, 3, 0, 3);
    EXPECT_EQ(&std::get<1>(at::max_out(values, indices, x, 0)), &indices);
  }
  x.neg();
  EXPECT_VALUES(values, 3);
  EXPECT_EQ(visited, (Strings{"aten::add_.Tensor", "aten::cat", "aten::max.dim_max"}));
}

void leave_nothing(const OperatorHandle& /*op*/, Stack* stack) { stack->clear(); }

TEST_F(Dispatch, BoxedKernelMustLeaveItsResults) {
  library_.impl("op", DispatchKey::CPU, CppFunction::makeFromBoxedFunction<leave_nothing>());
  EXPECT_ERROR(call(ones({1})), "demo::op", "left 0 values");
}

TEST_F(Dispatch, RegistrationThatDisagreesIsRefusedWithItsPlace) {
  const auto takes_int = [](int64_t n) { return n; };
  EXPECT_ERROR(library_.def("op(int n) -> int"), "demo::op", "already", "DispatcherTest.cpp");
  EXPECT_ERROR(library_.impl("op", DispatchKey::CPU, takes_int), "Tensor x", "int _0");
  EXPECT_ERROR(library_.def("other::f() -> ()"), "other::f", "namespace demo");
  EXPECT_ERROR(library_for("demo", DispatchKey::CPU).def("g() -> ()"), "TORCH_LIBRARY_IMPL");
  EXPECT_ERROR(library_for("_", DispatchKey::CPU).fallback(twice), "boxed");
  EXPECT_ERROR(find("aten::neg").typed<Tensor(Tensor, double)>(), "aten::neg", "signature");
  EXPECT_ERROR(find("aten::add", "nope"), "aten::add.nope", "aten::add.Tensor(");
}

TEST_F(Dispatch, WrongTypedHandleIsRefusedAndSpoilsNothing) {
  library_.impl("op", DispatchKey::CPU, noting("cpu"));
  EXPECT_ERROR(find("demo::op").typed<int64_t(int64_t, int64_t)>(), "demo::op");
  EXPECT_VALUES(call(ones({1})), 1);
}

TEST(BoxedCall, ReplacesOnlyTheArgumentsAndIsRecorded) {
  Stack stack{"below", leaf({3, 5}), 0, false};
  find("aten::max", "dim").callBoxed(stack);
  EXPECT_PRINTS(ArrayRef<IValue>(stack), "[\"below\", Double[], Long[]]");
  EXPECT_VALUES(stack[1].toTensor(), 5);
  EXPECT_EQ(stack[1].toTensor().grad_fn()->name(), "MaxBackward0");
}

TEST(BoxedCall, RefusesAStackThatDoesNotFitTheSchema) {
  Stack short_one{ones({1})};
  EXPECT_ERROR(find("aten::mul", "Tensor").callBoxed(short_one), "aten::mul.Tensor", "holds 1");
  Stack wrong{ones({1}), "text"};
  EXPECT_ERROR(find("aten::mul", "Tensor").callBoxed(wrong), "mul", "Tensor", "String");
  EXPECT_EQ(wrong.size(), 2);
}

}  // namespace
}  // namespace torch::test
