// A binding written by hand, with the parts that PyTorch's generated ones have. It builds against
// PyTorch, and not against TensorGlass: see binding.py.
#include <ATen/ops/add.h>
#include <torch/csrc/Exceptions.h>
#include <torch/csrc/autograd/python_variable.h>
#include <torch/csrc/utils/pycfunction_helpers.h>
#include <torch/csrc/utils/python_arg_parser.h>

// clang-format off
// [binding]
static PyObject* plus(PyObject* /*module*/, PyObject* args, PyObject* kwargs) {
  HANDLE_TH_ERRORS  // 1. Opens a try block.

  // 2. Finds the first signature that the arguments fit.
  static torch::PythonArgParser parser({
      "plus(Tensor input, Tensor other, *, Scalar alpha=1)",
      "plus(Tensor input, Scalar other, *, Scalar alpha=1)",
  });
  torch::ParsedArgs<3> room;
  torch::PythonArgs match = parser.parse(args, kwargs, room);

  // 3. Here a generated binding offers the call to any __torch_function__.

  // 4. Converts the Python objects, and 5. makes a typed call without the GIL.
  const auto run = [](const auto& input, const auto& other, const at::Scalar& alpha) {
    const pybind11::gil_scoped_release others_may_run;
    return at::add(input, other, alpha);
  };
  const at::Tensor result = match.idx == 0 ? run(match.tensor(0), match.tensor(1), match.scalar(2))
                                           : run(match.tensor(0), match.scalar(1), match.scalar(2));

  return THPVariable_Wrap(result);  // 6. Finds or makes the result's Python object.
  END_HANDLE_TH_ERRORS              // 7. Turns a C++ exception into a Python one.
}
// [binding]
// clang-format on

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  static PyMethodDef methods[] = {
      {"plus", castPyCFunctionWithKeywords(plus), METH_VARARGS | METH_KEYWORDS, nullptr}, {}};
  PyModule_AddFunctions(module.ptr(), methods);
}
