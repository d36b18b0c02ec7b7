#include <c10/util/Interrupt.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <poll.h>
#include <sys/xattr.h>
#include <torch/serialize/impl/Draft.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>

namespace torch::serialize::impl {
namespace {

std::string unused_name(const std::string& folder) {
  std::random_device random;
  return c10::str(folder, ".saving-", random(), "-", random());
}

// Access control lists and security labels are among these.
std::map<std::string, std::string> extended_attributes(const std::string& path) {
  std::map<std::string, std::string> attributes;
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(listxattr(path.c_str(), names.data(), names.size()), 0));
  for (size_t start = 0; start < names.size(); start = names.find('\0', start) + 1) {
    std::string& value = attributes[&names[start]];
    value.resize(XATTR_SIZE_MAX);
    const ssize_t size = getxattr(path.c_str(), &names[start], value.data(), value.size());
    value.resize(std::max<ssize_t>(size, 0));
  }
  return attributes;
}

}  // namespace

void write_all(const Descriptor& file, std::string_view bytes) {
  constexpr size_t kMostAtOnce = size_t{16} << 20;  // Between two looks for Ctrl-C.
  while (!bytes.empty()) {
    c10::impl::check_for_interrupt();
    const ssize_t written = write(file.get(), bytes.data(), std::min(bytes.size(), kMostAtOnce));
    check_call(written >= 0 || errno == EINTR || errno == EAGAIN);
    if (pollfd room{file.get(), POLLOUT, 0}; written < 0) poll(&room, 1, /*timeout=*/100);
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
}

void flush(const Descriptor& file) { check_call(fsync(file.get()) == 0 || errno == EINVAL); }

Draft::~Draft() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

bool Draft::create_in(std::string folder, mode_t mode) {
  folder_ = std::move(folder);
  if (access("/proc/self/fd", F_OK) == 0)  // Only through there can it be given a name later.
    file_ = Descriptor(open(folder_.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
  if (file_.is_open()) return true;
  std::string name = unused_name(folder_);
  file_ = Descriptor(open(name.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode));
  if (file_.is_open()) temporary_ = std::move(name);
  return file_.is_open();
}

void Draft::create_elsewhere() {
  const char* chosen = std::getenv("TMPDIR");
  const bool made = create_in(c10::str(chosen != nullptr && *chosen ? chosen : "/tmp", "/"), 0600);
  TORCH_CHECK(made, "a copy can be made neither beside it nor in '", folder_,
              "': ", std::strerror(errno));
}

bool Draft::take_attributes(const std::string& path, const struct stat& older) const {
  // Each step may be refused, and some file systems ignore it, so only the outcome is judged.
  if (fchown(file_.get(), older.st_uid, older.st_gid) != 0)
    std::ignore = fchown(file_.get(), static_cast<uid_t>(-1), older.st_gid);
  if (file_.status().st_gid != older.st_gid) return false;  // The mode would let in another group.

  const std::string own = temporary_.empty() ? file_.path() : temporary_;
  const auto wanted = extended_attributes(path);
  for (const auto& [name, value] : extended_attributes(own))
    if (!wanted.contains(name)) fremovexattr(file_.get(), name.c_str());
  for (const auto& [name, value] : wanted)
    fsetxattr(file_.get(), name.c_str(), value.data(), value.size(), 0);
  fchmod(file_.get(), older.st_mode & 07777);

  const struct stat now = file_.status();
  return now.st_uid == older.st_uid && now.st_mode == older.st_mode &&
         extended_attributes(own) == wanted;
}

bool Draft::rename_to(const std::string& path) {
  // A link cannot replace a file, and a rename needs a name to start from.
  if (temporary_.empty()) {
    std::string name = unused_name(folder_);
    if (linkat(AT_FDCWD, file_.path().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0)
      return false;
    temporary_ = std::move(name);
  }
  if (std::rename(temporary_.c_str(), path.c_str()) != 0) return false;
  temporary_.clear();
  return true;
}

}  // namespace torch::serialize::impl
