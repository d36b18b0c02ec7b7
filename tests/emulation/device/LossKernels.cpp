// Compiles for the host the kernels of the losses.
#include <tests/emulation/device/Emulator.h>
// The kernels come second, since they need what it defines.
#include <ATen/native/cuda/Ctc.cu>
#include <ATen/native/cuda/Losses.cu>
