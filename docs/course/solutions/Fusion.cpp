// A compiler in five stages: capture, drop dead code, group, find what must reach memory, and emit.
#include <tiny/Program.h>

namespace tiny {
namespace {

// Task 1. The fallback for the key Capture. Append the call to the program, and return its result.
Tensor record(const Operator& op, KeySet keys, const Stack& arguments) {
  Recorder& recorder = *Recorder::current;
  const Tensor result = redispatch(op, below(keys, Key::Capture), arguments);
  if (op.name == "detach") {  // It matters only to autograd, which has already had its turn.
    recorder.bind(result, recorder.number_of(arguments[0].tensor));
    return result;
  }
  // BEGIN SOLUTION
  std::vector<int> inputs;
  for (const Tensor& input : tensors_in(arguments)) inputs.push_back(recorder.number_of(input));
  recorder.append({&op, inputs, without_tensors(arguments), result.sizes(), {}}, result);
  return result;
  // END SOLUTION
}

const bool has_fallback = register_fallback(Key::Capture, record);

bool contains(const std::vector<int>& list, int number) {
  return std::find(list.begin(), list.end(), number) != list.end();
}

}  // namespace

// Task 2. For each value, whether an output depends on it.
std::vector<bool> find_live(const Program& program) {
  // BEGIN SOLUTION
  std::vector<bool> live(program.values.size());
  for (const int output : program.outputs) live[output] = true;
  for (int64_t number = std::ssize(live) - 1; number >= 0; --number) {
    if (!live[number]) continue;
    for (const int input : program.values[number].inputs) live[input] = true;
  }
  return live;
  // END SOLUTION
}

// Task 3. Put the live calls in groups, in order, and fill in only `members`. A pointwise call
// joins the last group if that is pointwise and has the same sizes. Any other starts a new one.
std::vector<Group> find_groups(const Program& program, const std::vector<bool>& live) {
  // BEGIN SOLUTION
  std::vector<Group> groups;
  const Instruction* previous = nullptr;
  for (int number = 0; number < std::ssize(live); ++number) {
    const Instruction& value = program.values[number];
    if (!live[number] || value.op == nullptr) continue;
    const bool joins = previous != nullptr && previous->op->is_pointwise &&
                       value.op->is_pointwise && previous->sizes == value.sizes;
    if (!joins) groups.emplace_back();
    groups.back().members.push_back(number);
    previous = &value;
  }
  return groups;
  // END SOLUTION
}

// Task 4. Fill in `reads` and `writes`, each value once. A member that is not an output, and that
// no live call outside the group uses, needs no memory at all.
void find_traffic(const Program& program, const std::vector<bool>& live, Group& group) {
  // BEGIN SOLUTION
  std::set<int> reads, wanted(program.outputs.begin(), program.outputs.end());
  for (int number = 0; number < std::ssize(live); ++number) {
    if (!live[number]) continue;
    for (const int input : program.values[number].inputs) {
      if (!contains(group.members, number)) {
        wanted.insert(input);
      } else if (!contains(group.members, input)) {
        reads.insert(input);
      }
    }
  }
  group.reads.assign(reads.begin(), reads.end());
  for (const int member : group.members) {
    if (wanted.contains(member)) group.writes.push_back(member);
  }
  // END SOLUTION
}

// Task 5. The C source of a pointwise group, as a Run for your loop(). Its operands are the reads
// and then the writes. The operator `add` is the function op_add, from tiny/Scalar.h.
std::string write_kernel(const Program& program, const Group& group) {
  std::string body;
  // BEGIN SOLUTION
  int operand = 0;
  const auto next_operand = [&] {
    const int k = operand++;
    return str("data[", k, "][i * steps[", k, "]]");
  };
  for (const int read : group.reads) body += str("    float v", read, " = ", next_operand(), ";\n");
  for (const int member : group.members) {
    const Instruction& value = program.values[member];
    std::string inputs;
    for (const int input : value.inputs) inputs += str(inputs.empty() ? "v" : ", v", input);
    body += str("    float v", member, " = op_", value.op->name, '(', inputs, ");\n");
  }
  for (const int write : group.writes) body += str("    ", next_operand(), " = v", write, ";\n");
  // END SOLUTION
  return "void kernel(float* const* data, const int64_t* steps, int64_t count) {\n"
         "  for (int64_t i = 0; i < count; ++i) {\n" +
         body + "  }\n}\n";
}

}  // namespace tiny
