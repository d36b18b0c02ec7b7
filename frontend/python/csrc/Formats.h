/// \file
/// The file formats of glass/impl/formats, for `tensorglass.serialization`.
#pragma once

#include <glass/impl/formats/Pickle.h>
#include <python/csrc/Interpreter.h>

namespace glass::python {

void add_formats(PyObject* module);

/// The objects that `pickle` describes. Plain containers are made here, and all that has a name by
/// the methods of `recipes`, a `_recipes.Recipes`.
Ref unpickle(const impl::Pickle& pickle, PyObject* recipes);

}  // namespace glass::python
