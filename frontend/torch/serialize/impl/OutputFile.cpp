#include <c10/util/Interrupt.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/vfs.h>
#include <torch/serialize/impl/Draft.h>
#include <torch/serialize/impl/InputFile.h>
#include <torch/serialize/impl/OpenHandles.h>
#include <torch/serialize/impl/OutputFile.h>

#include <algorithm>
#include <climits>

namespace torch::serialize::impl {
namespace {

// With its last slash, so that a name can be appended.
std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

void wait_a_moment() {
  c10::impl::check_for_interrupt();
  poll(nullptr, 0, /*timeout=*/10);
}

// Where a path leads. Renaming onto a link would replace the link, and leave its file stale.
struct Destination {
  std::string name;
  bool is_descriptor = false;  // The path is such as /dev/fd/3, and means whatever is open there.
  bool has_name = true;        // That may have been deleted, or never have been in a folder.

  explicit Destination(const std::string& path) : name(path) {
    for (int links = 0; follow_link(); ++links) TORCH_CHECK(links < 40, std::strerror(ELOOP));
    struct stat open{};
    struct stat named{};
    if (is_descriptor) {
      has_name = stat(path.c_str(), &open) == 0 && stat(name.c_str(), &named) == 0 &&
                 open.st_dev == named.st_dev && open.st_ino == named.st_ino;
    }
  }

  bool follow_link() {
    std::string target(PATH_MAX, '\0');
    const ssize_t length = readlink(name.c_str(), target.data(), target.size());
    if (length < 0) return false;
    target.resize(static_cast<size_t>(length));
    struct statfs system{};
    if (statfs(folder_of(name).c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
      is_descriptor = true;
    name = target.starts_with('/') ? target : folder_of(name).append(target);
    return true;
  }
};

// A pipe may have no reader, or stay full, for ever. We never block, so as to notice Ctrl-C.
Descriptor open_stream(const std::string& path, bool is_pipe) {
  while (true) {
    Descriptor stream(open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
    if (stream.is_open()) return stream;
    check_call(is_pipe && errno == ENXIO);
    wait_a_moment();
  }
}

// Makes saves into one file take turns. The lock is on a byte that no file has, which tells it from
// a lock on the whole file. The caller may hold one of those, so we do not wait for it.
class Turn {
 public:
  explicit Turn(const Descriptor& file) : file_(file) {
    while (!apply(F_OFD_SETLK, F_WRLCK) && (errno == EAGAIN || errno == EACCES)) {
      if (!apply(F_OFD_GETLK, F_WRLCK) || lock_.l_start != kByte) return;
      wait_a_moment();
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { apply(F_OFD_SETLK, F_UNLCK); }  // Closing would not do, after a fork.

 private:
  static constexpr off_t kByte = INT64_MAX - 1;

  bool apply(int command, short type) {
    lock_ = {};
    lock_.l_type = type;
    lock_.l_start = kByte;
    lock_.l_len = 1;
    return fcntl(file_.get(), command, &lock_) == 0;
  }

  const Descriptor& file_;
  struct flock lock_{};
};

// These two do not look for Ctrl-C: once the old content is gone, it is best to finish.
void write_at(const Descriptor& file, off_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file.get(), bytes.data(), bytes.size(), offset);
    check_call(written >= 0 || errno == EINTR);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
    offset += std::max<ssize_t>(written, 0);
  }
}

void copy_range(const Descriptor& from, const Descriptor& to, off_t start, off_t end) {
  std::string piece(std::clamp<off_t>(end - start, 0, Source::kPiece), '\0');
  while (start < end) {
    const size_t count = std::min<size_t>(piece.size(), end - start);
    const ssize_t got = pread(from.get(), piece.data(), count, start);
    check_call(got > 0);
    write_at(to, start, std::string_view(piece).substr(0, got));
    start += got;
  }
}

// [in_place]
// The start of the file is spoiled first and mended last. Whoever finds it spoiled reads the copy.
void copy_over(const Descriptor& whole, const Descriptor& file) {
  const off_t size = whole.status().st_size;
  const off_t head = std::min<off_t>(kUnfinished.size(), size);
  write_at(file, 0, kUnfinished);
  flush(file);
  copy_range(whole, file, head, size);
  check_call(ftruncate(file.get(), size) == 0);
  flush(file);
  copy_range(whole, file, 0, head);
  flush(file);
}
// [in_place]

// `copy` is the name that the draft has meanwhile. A file without a name needs none.
void write_in_place(Draft& draft, const std::string& path, const std::string& copy) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  check_call(file.is_open());
  const Turn turn(file);

  // All that is likely to fail comes before the old content is touched.
  detach_mappings(file.status(), draft.folder());
  check_call(fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, draft.file().status().st_size) == 0 ||
             (errno != ENOSPC && errno != EDQUOT));
  if (copy.empty()) return copy_over(draft.file(), file);
  const bool is_named = draft.rename_to(copy);
  TORCH_CHECK(is_named, "its copy cannot be called '", copy, "': ", std::strerror(errno));
  const Descriptor folder(open(draft.folder().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.is_open()) fsync(folder.get());  // The name must outlast a power cut too.

  try {
    copy_over(draft.file(), file);
  } catch (const c10::Error& error) {
    AT_ERROR(error.msg(), "; all that was to be saved is in '", copy, "'");
  }
  unlink(copy.c_str());
}

}  // namespace

std::string whole_copy_of(const std::string& path) {
  constexpr size_t kLongest = 200;  // A name has at most 255 bytes.
  const size_t start = path.rfind('/') + 1;
  if (path.size() - start <= kLongest) return path + ".whole-copy";
  const size_t digest = std::hash<std::string>()(path.substr(start));
  return c10::str(path.substr(0, start + kLongest), "-", digest, ".whole-copy");
}

void write_file(const std::string& path, c10::function_ref<void(Sink)> write) {
  TORCH_CHECK(!path.empty() && path.find('\0') == std::string::npos, "that is no name for a file");
  struct stat older{};
  const bool exists = stat(path.c_str(), &older) == 0;
  if (exists && !S_ISREG(older.st_mode)) {
    const Descriptor stream = open_stream(path, S_ISFIFO(older.st_mode));
    return write([&](std::string_view bytes) { write_all(stream, bytes); });
  }
  // A rename asks only the folder's permission, and would replace a file that is read-only.
  check_call(!exists || faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0);

  // Write a draft, beside the file if the folder allows. Until it has the older file's
  // permissions, only we may read it.
  const Destination to(path);
  Draft draft;
  const bool is_beside = to.has_name && draft.create_in(folder_of(to.name), exists ? 0600 : 0666);
  if (!is_beside) {
    TORCH_CHECK(exists && (!to.has_name || errno == EACCES || errno == EPERM || errno == EROFS),
                "no file can be made in the folder '", folder_of(to.name),
                "': ", std::strerror(errno));
    draft.create_elsewhere();
  }
  write([&](std::string_view bytes) { write_all(draft.file(), bytes); });
  flush(draft.file());  // Or a power cut could leave the name on bytes that were never written.
  if (!exists) return check_call(draft.rename_to(to.name));

  // [commit]
  // Rename, if nobody could tell the draft from the older file afterwards.
  const bool looks_the_same = is_beside && draft.take_attributes(path, older);
  const bool is_reached_by_name_alone =
      older.st_nlink <= 1 && !to.is_descriptor && !has_open_handle(to.name);
  if (looks_the_same && is_reached_by_name_alone && draft.rename_to(to.name)) {
    unlink(whole_copy_of(to.name).c_str());  // A killed save may have left one.
    return;
  }
  // [commit]
  std::string copy;
  if (is_beside) {
    copy = whole_copy_of(to.name);
  } else if (to.has_name) {
    const std::string last = to.name.substr(to.name.rfind('/') + 1);
    copy = whole_copy_of(c10::str(draft.folder(), draft.file().status().st_ino, "-", last));
  }
  write_in_place(draft, path, copy);
}

void save_file(const std::string& path, c10::function_ref<void(Sink)> write) {
  naming_errors("save", "'" + path + "'", [&] { write_file(path, write); });
}

}  // namespace torch::serialize::impl
