/// \file
/// Backward passes, custom functions, and the tools that check them.
#pragma once

#include <autograd/AnomalyMode.h>
#include <autograd/Backward.h>
#include <autograd/CustomFunction.h>
#include <autograd/GradCheck.h>
