#include <tests/support/Support.h>

namespace torch::test {
namespace {

TEST(Schema, EveryBuiltInOnePrintsAsItParses) {
  const std::vector<OperatorName> names = Dispatcher::singleton().getAllOpNames();
  EXPECT_GT(names.size(), 300);
  for (const OperatorName& name : names) {
    const std::string text = str(Dispatcher::singleton().findSchema(name)->schema());
    EXPECT_PRINTS(FunctionSchema::parse(text), text);
  }
}

TEST(Schema, KnowsNamesDefaultsAndWhatIsWritten) {
  const auto schema = FunctionSchema::parse(
      " pool . out( Tensor x, int[2] size=3, Scalar s=0.5, str mode='a,b', Tensor?[] ts, int? "
      "n=None,"
      "*, Tensor(a!) out)->(Tensor(a!), int count)",
      "demo");
  EXPECT_PRINTS(schema.operator_name(), "demo::pool.out");
  std::string defaults;
  for (const Argument& argument : schema.arguments()) {
    if (argument.default_value()) defaults += str(*argument.default_value(), " ");
  }
  EXPECT_EQ(defaults, "[3, 3] 0.5 \"a,b\" None ");
  EXPECT_TRUE(schema.is_mutable() && schema.arguments().back().is_out());
  EXPECT_FALSE(schema.arguments()[5].kwarg_only());
  EXPECT_EQ(schema.returns().at(1).name(), "count");
}

TEST(Schema, DefaultStringMayHaveEscapes) {
  const auto schema = FunctionSchema::parse(R"(f(str s='a\'b\n\\') -> ())");
  EXPECT_EQ(schema.arguments()[0].default_value()->toStringRef(), "a'b\n\\");
  EXPECT_ERROR(FunctionSchema::parse(R"(f(str s='\q') -> ())"), "column 11", "after a backslash");
  EXPECT_ERROR(FunctionSchema::parse(R"(f(str s='\)"), "a closing '");
}

TEST(Schema, MistakeIsReportedWithItsColumn) {
  EXPECT_ERROR(FunctionSchema::parse(""), "column 1", "name");
  EXPECT_ERROR(FunctionSchema::parse("f(Tensor x)"), "column 12", "'->'");
  EXPECT_ERROR(FunctionSchema::parse("f(double x) -> ()"), "column", "not double");
  EXPECT_ERROR(FunctionSchema::parse("f(int) -> ()"), "column 6", "argument's name");
  EXPECT_ERROR(FunctionSchema::parse("f(int 1a) -> ()"), "column 7", "argument's name");
  EXPECT_ERROR(FunctionSchema::parse("f(int a, int a) -> ()"), "name of its own");
  EXPECT_ERROR(FunctionSchema::parse("f(int a=None) -> ()"), "column 9", "a number");
  EXPECT_ERROR(FunctionSchema::parse("f(int a=99999999999999999999) -> ()"), "a number");
  EXPECT_ERROR(FunctionSchema::parse("f(int[99] a) -> ()"), "list size");
  EXPECT_ERROR(FunctionSchema::parse("f() -> () extra"), "end of the schema");
}

TEST(Schema, CutShortAnywhereIsAnError) {
  const std::string text = "a::f.g(Tensor(a!) x, *, int[2]? n=[1, 2], str s=\"q\") -> (int, int)";
  for (size_t length = 0; length < text.size(); ++length) {
    EXPECT_ERROR(FunctionSchema::parse(text.substr(0, length)), "expected");
  }
}

TEST(IValue, GivesBackWhatItWasGiven) {
  const Stack stack{IValue(), true, 3, 0.5, "text", IntArrayRef({1, 2}), Device(kMeta), ones({2})};
  EXPECT_PRINTS(ArrayRef<IValue>(stack), "[None, True, 3, 0.5, \"text\", [1, 2], meta, Float[2]]");
  EXPECT_EQ(stack[1].toScalar().type(), kBool);
  EXPECT_EQ(stack[2].toDouble(), 3);
  EXPECT_FALSE(stack[0].toOptional<int64_t>());
  EXPECT_EQ(IValue(kHalf).toScalarType(), kHalf);
  EXPECT_ERROR(stack[3].toInt(), "Int", "Double");
}

TEST(IValue, OwnsItsTensors) {
  const Tensor x = ones({1});
  IValue single(x);
  IValue list(std::vector<Tensor>{x});
  IValue shared = list;
  EXPECT_EQ(x.use_count(), 3);
  single = 1;
  list = std::move(shared);
  EXPECT_EQ(x.use_count(), 2);
  list = IValue();
  EXPECT_EQ(x.use_count(), 1);
}

}  // namespace
}  // namespace torch::test
