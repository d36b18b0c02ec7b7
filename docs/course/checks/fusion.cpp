#include <checks/Values.h>
#include <tiny/Program.h>

namespace tiny {
namespace {

// The inputs are v0 [2, 3] and v1 [3].
Tensors example(const Tensors& v) {
  const Tensor v2 = exp(v[1]);
  const Tensor v3 = mul(v[0], v[0]);
  const Tensor v4 = sub(v3, v2);
  const Tensor v5 = log(v3);
  neg(v5);  // v6. Nothing uses it.
  const Tensor v7 = relu(v4);
  const Tensor v8 = sum(v7, 1);
  const Tensor v10 = add(v7, full({}, 2));  // v9 is the constant.
  const Tensor v11 = mul(v10, v8);
  return {v11, v10};
}

const std::string kExample = " of example() in docs/course/checks/fusion.cpp";

Tensors inputs() { return {uniform({2, 3}), uniform({3})}; }

void capturing() {
  const Program program = capture(example, inputs());
  std::vector<std::string> calls;
  for (const Instruction& value : program.values) {
    if (value.op != nullptr) calls.push_back(str(value.op->name, value.inputs));
    expect("the tensors kept in an instruction's arguments", tensors_in(value.arguments).size(), 0,
           "The next run has other tensors. Use without_tensors().");
  }
  expect("the calls" + kExample, calls,
         {"exp[1]", "mul[0, 0]", "sub[3, 2]", "log[3]", "neg[5]", "relu[4]", "sum[7]", "add[7, 9]",
          "mul[10, 8]"},
         "Ask number_of() for each tensor argument, and then append() the call.");
  const Instruction& total = program.values[8];
  expect("the sizes of v8", total.sizes, {2, 1}, "They are the result's.");
  expect("whether sum kept its dimension",
         total.arguments.size() == 2 && total.arguments[1].integer == 1, true,
         "Keep the arguments.");
}

void liveness() {
  const std::vector<bool> live = find_live(capture(example, inputs()));
  std::vector<int> dead;
  for (int number = 0; number < std::ssize(live); ++number) {
    if (!live[number]) dead.push_back(number);
  }
  expect("the dead values" + kExample, dead, {5, 6},
         "Walk backwards from the outputs. v5 is used, but only by a value that is dead.");
}

void grouping() {
  const Program program = capture(example, inputs());
  std::vector<std::vector<int>> members;
  for (const Group& group : find_groups(program, find_live(program))) {
    members.push_back(group.members);
  }
  expect("the groups" + kExample, members, {{2}, {3, 4, 7}, {8}, {10, 11}},
         "Pass over inputs, constants and dead calls. v2 has other sizes than v3, and sum is not "
         "pointwise.");

  const auto square = [](const Tensors& v) { return Tensors{neg(transpose(neg(v[0]), 0, 1))}; };
  const Program same_sizes = capture(square, {uniform({2, 2})});
  expect("the number of groups in neg(transpose(neg(x))), for a square x",
         find_groups(same_sizes, find_live(same_sizes)).size(), 3,
         "Both the group and the call must be pointwise.");
}

void traffic() {
  const Program program = capture(example, inputs());
  const auto check = [&](const std::vector<int>& members, const std::vector<int>& reads,
                         const std::vector<int>& writes, const char* hint) {
    Group group{members, {}, {}};
    find_traffic(program, find_live(program), group);
    std::ranges::sort(group.reads);
    std::ranges::sort(group.writes);
    expect(str("the reads of the group ", members, kExample), group.reads, reads,
           "They are the members' inputs that are not members, each once.");
    expect(str("the writes of the group ", members, kExample), group.writes, writes, hint);
  };
  check({3, 4, 7}, {0, 2}, {7}, "Only a live call outside the group makes a value reach memory.");
  check({10, 11}, {7, 8, 9}, {10, 11}, "An output must reach memory, whoever else uses it.");
}

void emitting() {
  const Compiled compiled(example, inputs());
  const Tensors fresh = inputs(), expected = example(fresh), got = compiled(fresh);
  const std::string hint =
      "Operand k is data[k][i * steps[k]], with the reads before the writes. "
      "Your source for the group [3, 4, 7] is:\n\n" +
      write_kernel(compiled.program, compiled.groups[1]);
  for (size_t i = 0; i < expected.size(); ++i) {
    expect_values(str("output ", i, kExample), got[i], {2, 3}, values_of(expected[i]), hint);
  }
}

}  // namespace
}  // namespace tiny

int main() {
  using namespace tiny;
  return run_tasks({{"capturing calls", capturing},
                    {"dead code", liveness},
                    {"groups", grouping},
                    {"what reaches memory", traffic},
                    {"writing a kernel", emitting}});
}
