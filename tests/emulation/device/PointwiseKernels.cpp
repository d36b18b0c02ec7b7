// Compiles the pointwise kernels for the host.
#include <tests/emulation/device/Emulator.h>
// The kernels come second, since they need what it defines.
#include <ATen/native/cuda/Pointwise.cu>
