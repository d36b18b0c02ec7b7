/// \file
/// A new file that has no name until it is whole, so that a kill leaves nothing behind.
#pragma once

#include <torch/serialize/impl/Descriptor.h>

#include <string>
#include <string_view>

namespace torch::serialize::impl {

/// Writes all of `bytes` at the file's position, and looks for Ctrl-C meanwhile.
void write_all(const Descriptor& file, std::string_view bytes);
/// Returns once the file's bytes are on the disk. Some file systems report a full disk only then.
void flush(const Descriptor& file);

class Draft {
 public:
  Draft() = default;
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// Makes the file in `folder`, which ends in a slash. If that fails, `errno` says why.
  [[nodiscard]] bool create_in(std::string folder, mode_t mode);
  /// Makes it in the system's folder for temporary files, for its owner alone, or throws.
  void create_elsewhere();

  const Descriptor& file() const { return file_; }
  const std::string& folder() const { return folder_; }

  /// Takes the owner, group, mode and extended attributes of `path`, and says if it got them all.
  bool take_attributes(const std::string& path, const struct stat& older) const;
  /// Gives it a name in its folder, in place of any file of that name. If not, `errno` says why.
  [[nodiscard]] bool rename_to(const std::string& path);

 private:
  Descriptor file_;
  std::string folder_;
  std::string temporary_;  // Its name so far, if it has one. It is removed with the draft.
};

}  // namespace torch::serialize::impl
