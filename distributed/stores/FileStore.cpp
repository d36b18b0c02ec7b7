#include <distributed/impl/Deadline.h>
#include <distributed/stores/FileStore.h>
#include <distributed/stores/impl/Socket.h>
#include <distributed/stores/impl/Table.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

namespace c10d {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kHeading = "TensorGlass store 1\n";
constexpr const char* kClosedKey = "closed/";

// Locks on two bytes of the file. Each request takes the first. Every open store shares the second,
// so whoever can have it alone knows that there is no other, however those ended.
constexpr off_t kTurn = 0;
constexpr off_t kPresence = 1;

}  // namespace

class FileStore::Log {
 public:
  explicit Log(const std::string& path)
      : path_(std::filesystem::absolute(path)),
        file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644)) {
    check(file_.get() >= 0, "open");
    TORCH_CHECK_WITH(DistStoreError, S_ISREG(status().st_mode), path_, " is not a plain file");
  }

  // Keeps other threads and processes out. It polls, since a process may be stopped in its turn.
  class Turn {
   public:
    Turn(Log& log, impl::Time deadline) : log_(log), threads_(log.mutex_) {
      while (!log.try_lock(kTurn, F_WRLCK)) {
        TORCH_CHECK_WITH(DistStoreError, impl::Clock::now() < deadline, "another process keeps ",
                         log.path_, " locked");
        std::this_thread::sleep_for(200us);
      }
    }
    Turn(const Turn&) = delete;
    ~Turn() { log_.set_lock(kTurn, F_UNLCK); }

   private:
    Log& log_;
    std::lock_guard<std::mutex> threads_;
  };

  // The members below need a Turn.

  // Returns false if the last user removed the file after this one had opened it.
  bool enter(bool drops_leftovers) {
    if (status().st_nlink == 0) return false;
    const std::string heading = read_from(0, kHeading.size());
    TORCH_CHECK_WITH(DistStoreError, heading.empty() || heading == kHeading, path_,
                     " holds something other than a store; remove it, or name another file");
    if (heading.empty() || (drops_leftovers && is_alone())) write_at(0, kHeading);
    check(try_lock(kPresence, F_RDLCK), "lock");
    return true;
  }

  impl::Answer apply(const impl::StoreRequest& request) {
    const std::string news = read_from(end_, std::max<off_t>(status().st_size - end_, 0));
    std::string_view rest = news;
    while (const auto earlier = impl::decode(rest)) table_.apply(*earlier);
    end_ += news.size() - rest.size();  // Any rest is from a process that died as it wrote.

    const std::string record = impl::encode(request);
    const uint64_t version = table_.version();
    impl::Answer answer = table_.apply(request);
    if (table_.version() != version) {
      write_at(end_, record);
      end_ += record.size();
    }
    return answer;
  }

  bool is_alone() { return try_lock(kPresence, F_WRLCK); }
  void leave() { set_lock(kPresence, F_UNLCK); }
  void remove() {
    if (status().st_nlink != 0) unlink(path_.c_str());
  }

  const pid_t process = getpid();

 private:
  void check(bool succeeded, const char* verb) const {
    TORCH_CHECK_WITH(DistStoreError, succeeded, "cannot ", verb, " the store's file ", path_, ": ",
                     impl::last_error());
  }
  struct stat status() const {
    struct stat result{};
    check(fstat(file_.get(), &result) == 0, "read");
    return result;
  }
  bool set_lock(off_t byte, short type) noexcept {
    struct flock lock{};
    lock.l_type = type;
    lock.l_start = byte;
    lock.l_len = 1;
    return fcntl(file_.get(), F_OFD_SETLK, &lock) == 0;
  }
  bool try_lock(off_t byte, short type) {
    const bool has_it = set_lock(byte, type);
    check(has_it || errno == EAGAIN || errno == EACCES, "lock");
    return has_it;
  }
  std::string read_from(off_t start, size_t most) const {
    std::string bytes(most, '\0');
    const ssize_t count = most == 0 ? 0 : pread(file_.get(), bytes.data(), most, start);
    check(count >= 0, "read");
    bytes.resize(count);
    return bytes;
  }
  void write_at(off_t start, std::string_view bytes) {
    check(ftruncate(file_.get(), start) == 0, "write");
    for (ssize_t count = 0; !bytes.empty(); start += count, bytes.remove_prefix(count)) {
      count = pwrite(file_.get(), bytes.data(), bytes.size(), start);
      check(count > 0, "write");
    }
  }

  const std::string path_;
  const impl::Descriptor file_;
  std::mutex mutex_;
  impl::Table table_;
  off_t end_ = kHeading.size();
};

FileStore::FileStore(std::string path, int numWorkers)
    : path_(std::move(path)), workers_(numWorkers) {
  TORCH_CHECK_VALUE(!path_.empty(), "a FileStore needs the name of a file");
  for (bool has_entered = false; !has_entered;) {
    log_ = std::make_unique<Log>(path_);
    const Log::Turn turn(*log_, impl::deadline_after(getTimeout()));
    has_entered = log_->enter(workers_ == kWhileOpen);
  }
  add(kClosedKey, 0);
}

FileStore::~FileStore() {
  if (workers_ < 0 || log_->process != getpid()) return;
  try {
    const Log::Turn turn(*log_, impl::deadline_after(2s));
    const auto closed = log_->apply({Verb::Add, kClosedKey, "1"});
    if (workers_ == kWhileOpen ? log_->is_alone() : closed == std::to_string(workers_))
      log_->remove();
    log_->leave();
  } catch (const c10::Error&) {  // NOLINT(bugprone-empty-catch): the file is left behind
  }
}

impl::Answer FileStore::ask(const impl::StoreRequest& request, std::chrono::milliseconds timeout) {
  const impl::Time deadline = impl::deadline_after(timeout);
  for (auto nap = 500us;; nap = std::min<std::chrono::microseconds>(2 * nap, 20ms)) {
    {
      const Log::Turn turn(*log_, std::max(deadline, impl::Clock::now() + 200ms));
      impl::Answer answer = log_->apply(request);
      if (answer || request.verb != Verb::Await || impl::Clock::now() >= deadline) return answer;
    }
    std::this_thread::sleep_for(nap);
    c10::impl::check_for_interrupt();
  }
}

}  // namespace c10d
