#include <torch/data/worker_exception.h>

#include <utility>

namespace torch::data {

WorkerException::WorkerException(std::exception_ptr original)
    // NOLINTNEXTLINE(bugprone-throw-keyword-missing): it is kept, to be thrown by whoever asks.
    : original_exception(std::move(original)), message("a DataLoader's worker failed") {
  try {
    if (original_exception) std::rethrow_exception(original_exception);
  } catch (const std::exception& error) {
    message.append(": ").append(error.what());
  } catch (...) {
    message += ", and threw something that is not a std::exception";
  }
}

}  // namespace torch::data
