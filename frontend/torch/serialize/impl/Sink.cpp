#include <c10/util/Exception.h>
#include <c10/util/Interrupt.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <torch/serialize/impl/Sink.h>
#include <torch/serialize/impl/Source.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>
#include <random>

namespace torch::serialize::impl {
namespace {

void check_call(bool succeeded) { TORCH_CHECK(succeeded, std::strerror(errno)); }

// With its last slash, so that a name can be appended.
std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

// Renaming onto a link would replace the link, and leave the file that it names stale.
std::string behind_links(std::string path) {
  for (int links = 0; links < 40; ++links) {
    std::string target(PATH_MAX, '\0');
    const ssize_t length = readlink(path.c_str(), target.data(), target.size());
    if (length < 0) return path;
    target.resize(static_cast<size_t>(length));
    path = target.starts_with('/') ? target : folder_of(path).append(target);
  }
  AT_ERROR(std::strerror(ELOOP));
}

// An open file. If it has a temporary name when it is destroyed, it is removed.
class OutputFile {
 public:
  OutputFile() = default;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() {
    if (descriptor_ >= 0) close(descriptor_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
  }

  int descriptor() const { return descriptor_; }

  void open_existing(const std::string& path) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    // A pipe may stay full for ever, and we must be free to look for Ctrl-C meanwhile.
    check_call(descriptor_ >= 0 && fcntl(descriptor_, F_SETFL, O_NONBLOCK) == 0);
  }

  // Where the system allows, the file has no name yet, so that a kill leaves nothing behind.
  void create_in(const std::string& folder) {
#ifdef O_TMPFILE
    if (access(kOpenFiles, F_OK) == 0)
      descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor_ >= 0) return;
#endif
    const std::string name = unused_name(folder);
    descriptor_ = open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    TORCH_CHECK(descriptor_ >= 0, "no file can be made in the folder '", folder,
                "': ", std::strerror(errno));
    temporary_ = name;
  }

  void operator()(std::string_view bytes) const {
    while (!bytes.empty()) {
      c10::impl::check_for_interrupt();
      const ssize_t written = write(descriptor_, bytes.data(), std::min(bytes.size(), kMostAtOnce));
      check_call(written >= 0 || errno == EINTR || errno == EAGAIN);
      if (pollfd room{descriptor_, POLLOUT, 0}; written < 0) poll(&room, 1, /*timeout=*/100);
      if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
    }
  }

  // [commit]
  void rename_to(const std::string& path) {
    // Some file systems report a full disk only now. Without this, a power cut could also leave the
    // new name on a file whose bytes had never been written.
    check_call(fsync(descriptor_) == 0 || errno == EINVAL);
    if (temporary_.empty()) {
      const std::string self = kOpenFiles + std::to_string(descriptor_);
      const std::string name = unused_name(folder_of(path));
      check_call(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0);
      temporary_ = name;
    }
    check_call(std::rename(temporary_.c_str(), path.c_str()) == 0);
    temporary_.clear();
  }
  // [commit]

 private:
  static constexpr const char* kOpenFiles = "/proc/self/fd/";
  static constexpr size_t kMostAtOnce = size_t{16} << 20;  // Between two looks for Ctrl-C.

  static std::string unused_name(const std::string& folder) {
    std::random_device random;
    return c10::str(folder, ".saving-", random(), "-", random());
  }

  int descriptor_ = -1;
  std::string temporary_;
};

}  // namespace

void write_atomically(const std::string& path, c10::function_ref<void(Sink)> write) {
  TORCH_CHECK(!path.empty() && path.find('\0') == std::string::npos, "that is no name for a file");
  OutputFile file;
  struct stat older{};
  const bool exists = stat(path.c_str(), &older) == 0;
  if (exists && !S_ISREG(older.st_mode)) {
    file.open_existing(path);
    write(file);
    return;
  }
  // A rename asks only the folder's permission, and would replace a file that is read-only.
  check_call(!exists || faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0);
  const std::string target = behind_links(path);
  file.create_in(folder_of(target));
  if (exists) fchmod(file.descriptor(), older.st_mode & 0777);  // Some file systems have no modes.
  write(file);
  file.rename_to(target);
}

void save_file(const std::string& path, c10::function_ref<void(Sink)> write) {
  naming_errors("save", "'" + path + "'", [&] { write_atomically(path, write); });
}

}  // namespace torch::serialize::impl
