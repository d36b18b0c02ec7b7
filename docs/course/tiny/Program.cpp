// Captures a function, hands your kernels to the C compiler, and runs the result.
#include <dlfcn.h>
#include <tiny/Program.h>
#include <unistd.h>

#include <cstdio>

namespace tiny {
namespace {

// Compiles C source into a shared library, loads that, and finds the function `kernel` in it.
Run load_kernel(const std::string& source) {
  const char* folder = std::getenv("TMPDIR");
  std::string library = str(folder != nullptr ? folder : "/tmp", "/tiny_kernel_XXXXXX");
  const int file = mkstemp(library.data());
  require(file >= 0, "cannot make the file ", library);
  close(file);

  setenv("TINY_KERNEL", library.c_str(), 1);
  FILE* compiler = popen("cc -x c -O3 -Werror -shared -fPIC -o \"$TINY_KERNEL\" - -lm", "w");
  require(compiler != nullptr, "cannot start the C compiler, cc");
  const std::string here = __FILE__;
  const std::string header = here.substr(0, here.rfind('/')) + "/Scalar.h";
  std::fputs(str("#include <stdint.h>\n#include \"", header, "\"\n#line 1\n", source).c_str(),
             compiler);
  void* loaded = pclose(compiler) == 0 ? dlopen(library.c_str(), RTLD_NOW) : nullptr;
  unlink(library.c_str());
  void* kernel = loaded != nullptr ? dlsym(loaded, "kernel") : nullptr;
  require(kernel != nullptr, "this source does not compile into a function `kernel`:\n", source);
  return reinterpret_cast<void (*)(float* const*, const int64_t*, int64_t)>(kernel);
}

}  // namespace

int Recorder::number_of(const Tensor& tensor) {
  if (!numbers_.contains(&tensor.impl())) {
    append({nullptr, {}, {}, tensor.sizes(), native::detach(tensor)}, tensor);
  }
  return numbers_.at(&tensor.impl()).second;
}

void Recorder::append(Instruction instruction, const Tensor& result) {
  bind(result, static_cast<int>(program.values.size()));
  program.values.push_back(std::move(instruction));
}

void Recorder::bind(const Tensor& tensor, int number) {
  numbers_.insert_or_assign(&tensor.impl(), std::pair(tensor, number));
}

Program capture(const Function& function, const Tensors& inputs) {
  Recorder recorder;
  Tensors aliases;  // A tensor that is passed twice is still two inputs.
  for (const Tensor& input : inputs) {
    aliases.push_back(native::detach(input));
    recorder.append({nullptr, {}, {}, input.sizes(), {}}, aliases.back());
  }
  Recorder::current = &recorder;
  const KeyGuard capturing(included, Key::Capture);
  for (const Tensor& output : function(aliases)) {
    recorder.program.outputs.push_back(recorder.number_of(output));
  }
  return recorder.program;
}

Compiled::Compiled(const Function& function, const Tensors& inputs)
    : program(capture(function, inputs)), input_count_(inputs.size()) {
  const std::vector<bool> live = find_live(program);
  groups = find_groups(program, live);
  for (Group& group : groups) {
    find_traffic(program, live, group);
    const bool is_pointwise = program.values[group.members[0]].op->is_pointwise;
    kernels_.push_back(is_pointwise ? load_kernel(write_kernel(program, group)) : Run());
  }
}

Tensors Compiled::operator()(const Tensors& inputs) const {
  // These are the guards: the program is right only for what it was captured with.
  require(inputs.size() == input_count_, "it was compiled for ", input_count_, " inputs");
  Tensors values;
  for (const Instruction& value : program.values) values.push_back(value.constant);
  for (size_t i = 0; i < inputs.size(); ++i) {
    require(inputs[i].sizes() == program.values[i].sizes && inputs[i].device() == Device::CPU,
            "input ", i, " was compiled as ", program.values[i].sizes, " on the CPU");
    values[i] = native::detach(inputs[i]);
  }

  for (size_t g = 0; g < groups.size(); ++g) {
    const Instruction& first = program.values[groups[g].members[0]];
    if (kernels_[g]) {
      Tensors operands;
      for (const int read : groups[g].reads) operands.push_back(values[read]);
      for (const int write : groups[g].writes) {
        values[write] = empty(first.sizes);
        operands.push_back(values[write]);
      }
      loop(first.sizes, operands, kernels_[g]);
    } else {
      Stack arguments = first.arguments;
      for (size_t i = 0; i < first.inputs.size(); ++i) arguments[i] = values[first.inputs[i]];
      values[groups[g].members[0]] = call(*first.op, arguments);
    }
  }

  Tensors outputs;
  for (const int output : program.outputs) outputs.push_back(values[output]);
  return outputs;
}

}  // namespace tiny
