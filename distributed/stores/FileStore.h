/// \file
/// A store in a file, for ranks that share a file system whose locks work.
///
/// The file is a log of the requests that changed something. Each process replays what is new
/// before it answers. In PyTorch: torch/csrc/distributed/c10d/FileStore.hpp.
#pragma once

#include <distributed/Store.h>

#include <memory>

namespace c10d {

/// It refuses a file that holds anything else.
class FileStore final : public Store {
 public:
  /// Internal: as `numWorkers`, says that the file counts only while some process has it open. What
  /// an earlier job left in it is dropped, and the last to close it removes it.
  static constexpr int kWhileOpen = 0;

  /// Opens or makes the file. It is removed once `numWorkers` stores on it have been destroyed, or
  /// never if that is negative.
  explicit FileStore(std::string path, int numWorkers = -1);
  ~FileStore() override;

  /// The file.
  const std::string& getPath() const { return path_; }

  /// Internal: see Store.
  std::optional<std::string> ask(const impl::StoreRequest& request,
                                 std::chrono::milliseconds timeout) override;
  /// Internal: see Store.
  std::string location() const override { return "the store in " + path_; }

 private:
  class Log;

  const std::string path_;
  const int workers_;
  std::unique_ptr<Log> log_;
};

}  // namespace c10d
