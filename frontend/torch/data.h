/// \file
/// Data sets, samplers, transforms and the loader that drives them. See \ref book_dataloader.
#pragma once

#include <torch/data/dataloader.h>
#include <torch/data/datasets.h>
#include <torch/data/samplers.h>
#include <torch/data/transforms.h>
