// The arithmetic of each pointwise operator. It is plain C, since the kernels that the fusing pass
// writes include it too.
#pragma once

#include <math.h>

static inline float op_add(float a, float b) { return a + b; }
static inline float op_sub(float a, float b) { return a - b; }
static inline float op_mul(float a, float b) { return a * b; }
static inline float op_div(float a, float b) { return a / b; }
static inline float op_neg(float a) { return -a; }
static inline float op_exp(float a) { return expf(a); }
static inline float op_log(float a) { return logf(a); }
static inline float op_relu(float a) { return a < 0 ? 0 : a; }
static inline float op_step(float a) { return a > 0 ? 1 : 0; }
