#include <c10/util/FunctionRef.h>
#include <torch/serialize/impl/Descriptor.h>
#include <torch/serialize/impl/OpenHandles.h>

#include <csignal>
#include <filesystem>

namespace torch::serialize::impl {
namespace {

namespace fs = std::filesystem;

// Linux grants a write lease only on a file that nobody else has open. Whoever opened it in the
// moment that we hold one would send us a signal, so we choose one that is ignored by default.
bool is_surely_closed(const std::string& path) {
  const Descriptor file(open(path.c_str(), kOpenToLoad));
  return file.is_open() && fcntl(file.get(), F_SETSIG, SIGURG) == 0 &&
         fcntl(file.get(), F_SETLEASE, F_WRLCK) == 0 && fcntl(file.get(), F_SETLEASE, F_UNLCK) == 0;
}

// Processes and descriptors come and go while we look, so errors only end the listing.
bool any_in(const fs::path& folder, c10::function_ref<bool(const fs::path&)> test) {
  std::error_code error;
  for (fs::directory_iterator it(folder, error); !error && it != end(it); it.increment(error))
    if (test(it->path())) return true;
  return false;
}

}  // namespace

bool has_open_handle(const std::string& path) {
  // The lease takes a microsecond, where the search below reads every descriptor on the machine.
  if (is_surely_closed(path)) return false;

  std::error_code ignored;
  const fs::path file = fs::canonical(path, ignored);
  // The name is compared first, since asking after another file can hang on a lost file server.
  const auto leads_there = [&](const fs::path& link) {
    return fs::read_symlink(link, ignored) == file && fs::equivalent(link, file, ignored);
  };
  const auto is_users_handle = [&](const fs::path& link) {
    if (!leads_there(link)) return false;
    const int flags = fcntl(std::stoi(link.filename()), F_GETFL);
    return flags >= 0 && (flags & (O_ACCMODE | O_NONBLOCK)) != (O_RDONLY | O_NONBLOCK);
  };
  // The mode of the link says how the descriptor was opened.
  const auto is_writer = [&](const fs::path& link) {
    struct stat status{};
    return leads_there(link) && lstat(link.c_str(), &status) == 0 && (status.st_mode & S_IWUSR);
  };
  return any_in("/proc/self/fd", is_users_handle) || any_in("/proc", [&](const fs::path& process) {
           return any_in(process / "fd", is_writer);
         });
}

}  // namespace torch::serialize::impl
