/// \file
/// The stubs that move a parameter against its gradient, and those of loss scaling.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

// clang-format off
/// Calls `_` with each functor of ATen/native/functors/Update.h. Variants that keep different state
/// are different functors, so that no loop tests which arrays it has.
#define AT_FORALL_UPDATES(_)                                                             \
  _(Sgd) _(SgdMomentum) _(Adam) _(AmsGrad) _(Adagrad) _(Adadelta)                        \
  _(Rmsprop) _(RmspropCentered) _(RmspropMomentum) _(RmspropCenteredMomentum)
// clang-format on

namespace at::native {

enum class Update : uint8_t {
#define AT_UPDATE_ROW(Name) Name,
  AT_FORALL_UPDATES(AT_UPDATE_ROW)
#undef AT_UPDATE_ROW
};

inline const char* name_of(Update rule) {
#define AT_UPDATE_ROW(Name) #Name,
  static constexpr const char* kNames[] = {AT_FORALL_UPDATES(AT_UPDATE_ROW)};
#undef AT_UPDATE_ROW
  return kNames[static_cast<size_t>(rule)];
}

/// The numbers of one step. Whatever is the same for all elements has been worked out already.
struct UpdateSettings {
  double rate = 0;          ///< The learning rate, with any correction for the count of steps.
  double weight_decay = 0;  ///< The multiple of the parameter that joins its gradient.
  double shrink = 1;        ///< What AdamW multiplies the parameter by instead.
  double momentum = 0;      ///< How much of the first moment is kept: Adam's beta1.
  double dampening = 0;     ///< How much of the gradient SGD holds back from its momentum.
  double smoothing = 0;     ///< How much of the second moment is kept: beta2, alpha or rho.
  double correction = 1;    ///< What Adam multiplies the root of the second moment by.
  double eps = 0;
  bool maximize = false;
  bool nesterov = false;
  bool is_first_step = false;  ///< Whether SGD's momentum has no value yet.
};

/// The most arrays that a rule keeps beside a parameter.
inline constexpr int kMostUpdateStates = 3;

// [problem]
/// Arrays of `count` elements of one real dtype, which correspond element by element.
struct UpdateProblem {
  ScalarType dtype;
  int64_t count;
  void* parameter;
  const void* grad;
  void* states[kMostUpdateStates];  ///< Read and written. Those that the rule lacks are null.
  UpdateSettings settings;
};

inline constinit DispatchStub<Update, const UpdateProblem&> update_stub("update");
// [problem]

/// `count` contiguous gradients of a real dtype. The two numbers are in the device's memory, so
/// that the host need not wait for them.
struct UnscaleProblem {
  ScalarType dtype;
  int64_t count;
  void* grads;
  const float* inverse_scale;
  float* found_inf;  ///< Set to 1 if a gradient is not finite, and otherwise left alone.
};

inline constinit DispatchStub<const UnscaleProblem&> unscale_stub("unscale");

/// One number at each pointer.
struct LossScaleProblem {
  float* scale;
  int32_t* good_steps;
  const float* found_inf;
  double growth;
  double backoff;
  int64_t interval;
};

inline constinit DispatchStub<const LossScaleProblem&> loss_scale_stub("loss scale");

}  // namespace at::native
