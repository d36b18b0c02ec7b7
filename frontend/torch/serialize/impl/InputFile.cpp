#include <c10/util/ForkSafeMutex.h>
#include <c10/util/Interrupt.h>
#include <poll.h>
#include <sys/mman.h>
#include <torch/serialize/impl/Draft.h>
#include <torch/serialize/impl/InputFile.h>
#include <torch/serialize/impl/OpenHandles.h>
#include <torch/serialize/impl/OutputFile.h>

#include <filesystem>
#include <map>
#include <vector>

namespace torch::serialize::impl {
namespace {

using FileId = std::pair<dev_t, ino_t>;

// A whole file in memory. The storages that lie in it keep it alive.
class Mapping {
 public:
  Mapping(const Descriptor& file, size_t size) : size_(size), start_(map(file, nullptr, 0)) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { munmap(start_, size_); }

  char* start() const { return start_; }

  void move_to_copy_in(const std::string& folder) const {
    Draft copy;
    check_call(copy.create_in(folder, 0600));
    write_all(copy.file(), {start_, size_});
    map(copy.file(), start_, MAP_FIXED);
  }

 private:
  char* map(const Descriptor& file, char* where, int flags) const {
    void* start = mmap(where, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | flags, file.get(), 0);
    TORCH_CHECK(start != MAP_FAILED, "it cannot be mapped: ", std::strerror(errno));
    return static_cast<char*>(start);
  }

  size_t size_;
  char* start_;
};

// Which file each mapping is of.
class Mappings {
 public:
  static Mappings& all() {
    static Mappings& mappings = *new Mappings;
    return mappings;
  }

  void add(FileId file, const std::shared_ptr<Mapping>& mapping) {
    const std::lock_guard lock(mutex_);
    // Sweeping each time that the table has doubled costs a constant time for each entry.
    if (by_file_.size() > 2 * swept_size_) {
      std::erase_if(by_file_, [](const auto& entry) { return entry.second.expired(); });
      swept_size_ = by_file_.size();
    }
    by_file_.emplace(file, mapping);
  }

  std::vector<std::shared_ptr<Mapping>> of(FileId file) {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<Mapping>> alive;
    for (auto [entry, end] = by_file_.equal_range(file); entry != end; ++entry)
      if (auto mapping = entry->second.lock()) alive.push_back(std::move(mapping));
    return alive;
  }

  void forget(FileId file) {
    const std::lock_guard lock(mutex_);
    by_file_.erase(file);
  }

 private:
  c10::impl::ForkSafeMutex mutex_;
  std::multimap<FileId, std::weak_ptr<Mapping>> by_file_;
  size_t swept_size_ = 0;
};

class FileSource final : public Source {
 public:
  FileSource(Descriptor file, const struct stat& status, bool mapped)
      : Source(status.st_size, true), file_(std::move(file)) {
    if (!mapped || size() == 0) return;
    mapping_ = std::make_shared<Mapping>(file_, size());
    Mappings::all().add({status.st_dev, status.st_ino}, mapping_);
  }

  c10::DataPtr borrow(uint64_t offset) override {
    if (!mapping_) return {};
    return c10::impl::make_data_ptr(
        mapping_->start() + offset, [kept = mapping_](void*) {}, c10::kCPU);
  }

 private:
  size_t read_some(uint64_t offset, void* into, size_t count) override {
    while (true) {
      const ssize_t got = pread(file_.get(), into, count, static_cast<off_t>(offset));
      if (got >= 0) return static_cast<size_t>(got);
      check_call(errno == EINTR);
    }
  }

  Descriptor file_;
  std::shared_ptr<Mapping> mapping_;
};

// A pipe has no size and no offsets. It may stay silent for ever, so we look for Ctrl-C meanwhile.
SourcePtr drained(const Descriptor& pipe) {
  std::string bytes;
  std::string piece(Source::kPiece, '\0');
  while (true) {
    c10::impl::check_for_interrupt();
    if (pollfd ready{pipe.get(), POLLIN, 0}; poll(&ready, 1, /*timeout=*/100) <= 0) continue;
    const ssize_t got = read(pipe.get(), piece.data(), piece.size());
    if (got == 0) return owning_source(std::move(bytes));
    check_call(got > 0 || errno == EINTR || errno == EAGAIN);
    if (got > 0) bytes.append(piece, 0, static_cast<size_t>(got));
  }
}

bool is_unfinished(const Descriptor& file) {
  std::string head(kUnfinished.size(), '\0');
  return pread(file.get(), head.data(), head.size(), 0) > 0 && head == kUnfinished;
}

// The copy's name is never taken from the file, which could then have us read any other.
Descriptor whole_version_of(Descriptor file) {
  if (!is_unfinished(file)) return file;
  std::error_code error;
  const std::string name = whole_copy_of(std::filesystem::read_symlink(file.path(), error));
  Descriptor copy(error ? -1 : open(name.c_str(), kOpenToLoad | O_NOFOLLOW));
  if (!copy.is_open()) return file;  // The save may have ended just now. If not, a reader says so.
  TORCH_WARN("a save has not ended, or was killed, so its whole copy '", name,
             "' is loaded instead; keep the two files together");
  return copy;
}

SourcePtr adopt(Descriptor file, bool mapped) {
  check_call(file.is_open());
  if (S_ISFIFO(file.status().st_mode)) return drained(file);
  if (S_ISREG(file.status().st_mode)) file = whole_version_of(std::move(file));
  const struct stat status = file.status();
  TORCH_CHECK(S_ISREG(status.st_mode), "it is a ", S_ISDIR(status.st_mode) ? "folder" : "device",
              ", not a file");
  return std::make_unique<FileSource>(std::move(file), status, mapped);
}

}  // namespace

SourcePtr file_source(const std::string& path) {
  TORCH_CHECK(path.find('\0') == std::string::npos, "its name holds a null character");
  return adopt(Descriptor(open(path.c_str(), kOpenToLoad)), false);
}

SourcePtr file_source(int descriptor, bool mapped) {
  return adopt(Descriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)), mapped);
}

void detach_mappings(const struct stat& file, const std::string& folder) {
  const FileId id(file.st_dev, file.st_ino);
  for (const auto& mapping : Mappings::all().of(id)) mapping->move_to_copy_in(folder);
  Mappings::all().forget(id);
}

}  // namespace torch::serialize::impl
