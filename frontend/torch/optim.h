/// \file
/// Optimizers, and schedules for their learning rates.
#pragma once

#include <torch/optim/adadelta.h>
#include <torch/optim/adagrad.h>
#include <torch/optim/adam.h>
#include <torch/optim/adamw.h>
#include <torch/optim/lbfgs.h>
#include <torch/optim/rmsprop.h>
#include <torch/optim/schedulers/reduce_on_plateau_scheduler.h>
#include <torch/optim/schedulers/schedules.h>
#include <torch/optim/schedulers/step_lr.h>
#include <torch/optim/sgd.h>
