/// \file
/// Data sets.
#pragma once

#include <torch/data/datasets/mnist.h>
