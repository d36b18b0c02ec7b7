/// \file
/// Backward passes and custom functions.
#pragma once

#include <autograd/Backward.h>
#include <autograd/CustomFunction.h>
