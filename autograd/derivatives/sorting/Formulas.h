/// \file
/// A median's gradient is shared among ties, as that of a maximum is.
#pragma once

#include <autograd/derivatives/reductions/Formulas.h>
