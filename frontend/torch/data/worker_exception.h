/// \file
/// How an exception on a worker's thread reaches the loop.
#pragma once

#include <exception>
#include <string>

namespace torch::data {

/// Thrown in place of the batch that a worker failed to make.
struct WorkerException : std::exception {
  /// Wraps `original`.
  explicit WorkerException(std::exception_ptr original);
  /// Gives `message`.
  const char* what() const noexcept override { return message.c_str(); }

  std::exception_ptr original_exception;  ///< What the worker threw, to rethrow.
  std::string message;                    ///< Says that a worker failed, and quotes the original.
};

}  // namespace torch::data
