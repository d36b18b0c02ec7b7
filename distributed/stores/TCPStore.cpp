#include <distributed/impl/ForkSafe.h>
#include <distributed/stores/TCPStore.h>
#include <distributed/stores/impl/Server.h>
#include <poll.h>

#include <map>

namespace c10d {
namespace {

using namespace std::chrono_literals;
using impl::Descriptor;

constexpr const char* kJoinedKey = "init/";

std::shared_ptr<impl::Server> new_server(const std::string& host, const TCPStoreOptions& options) {
  const std::vector<std::string> addresses = impl::addresses_of(host);
  TORCH_CHECK_WITH(DistNetworkError, !addresses.empty(), "no machine is called '", host, "'");
  Descriptor listener =
      impl::listen_on(options.listens_everywhere ? "" : addresses[0], options.port);
  // Behind address translation, a machine does not have the address by which others reach it.
  if (!listener && errno == EADDRNOTAVAIL && !impl::is_loopback(addresses[0]))
    listener = impl::listen_on("", options.port);
  TORCH_CHECK_WITH(DistNetworkError, listener, "cannot serve a store on ", host, ":", options.port,
                   ": ", impl::last_error());
  return impl::make_fork_safe<impl::Server>(std::move(listener));
}

std::shared_ptr<impl::Server> server_for(const std::string& host, const TCPStoreOptions& options) {
  if (!options.multiTenant) return new_server(host, options);
  static std::mutex mutex;
  static std::map<std::pair<pid_t, uint16_t>, std::weak_ptr<impl::Server>> shared;
  const std::lock_guard lock(mutex);
  if (const auto found = shared.find({getpid(), options.port}); found != shared.end())
    if (auto server = found->second.lock()) return server;
  auto server = new_server(host, options);
  shared[{getpid(), server->port()}] = server;
  return server;
}

}  // namespace

// Each request has a connection to itself, so a thread that awaits a key holds up no other, and
// giving up on an answer is closing the connection.
struct TCPStore::State {
  std::shared_ptr<impl::Server> server;
  std::string address;
  std::string local_address;
  const pid_t process = getpid();
  std::mutex mutex;
  std::vector<Descriptor> idle;

  // A forked child must not use its parent's.
  Descriptor take() {
    if (process != getpid()) return Descriptor();
    const std::lock_guard lock(mutex);
    if (idle.empty()) return Descriptor();
    Descriptor socket = std::move(idle.back());
    idle.pop_back();
    return socket;
  }
  void give_back(Descriptor socket) {
    if (process != getpid()) return;
    const std::lock_guard lock(mutex);
    idle.push_back(std::move(socket));
  }
};

TCPStore::TCPStore(std::string host, const TCPStoreOptions& options)
    : host_(std::move(host)),
      server_name_(options.server_name),
      port_(options.port),
      state_(std::make_shared<State>()) {
  setTimeout(options.timeout);
  const impl::Time deadline = impl::deadline_after(options.timeout);
  if (options.isServer) {
    state_->server = server_for(host_, options);
    port_ = state_->server->port();
  }
  connect();
  if (!options.isServer || !options.waitWorkers || !options.numWorkers) return;
  while (true) {
    const auto joined = static_cast<size_t>(add(kJoinedKey, 0));
    if (joined >= *options.numWorkers) return;
    TORCH_CHECK_WITH(DistStoreError, impl::Clock::now() < deadline, "only ", joined, " of ",
                     *options.numWorkers, " workers joined ", location(), " in time");
    std::this_thread::sleep_for(10ms);
    c10::impl::check_for_interrupt();
  }
}

TCPStore::~TCPStore() = default;

void TCPStore::connect() {
  const impl::Time deadline = impl::deadline_after(getTimeout());
  std::string reason = "no machine has that name";
  for (auto nap = 2ms;; nap = std::min(2 * nap, 100ms)) {
    for (const std::string& address : impl::addresses_of(host_)) {
      const Descriptor trial =
          impl::connect_to(address, port_, std::min(deadline, impl::Clock::now() + 5s));
      if (!trial) {
        reason = impl::last_error();
        continue;
      }
      state_->address = address;
      state_->local_address = impl::own_end(trial).first;
      ask({Verb::Add, kJoinedKey, "1"}, std::max(impl::left_until(deadline), 1000ms));
      return;
    }
    TORCH_CHECK_WITH(DistNetworkError, impl::Clock::now() < deadline, "cannot reach ", location(),
                     " within ", getTimeout().count(), " ms: ", reason);
    std::this_thread::sleep_for(nap);
    c10::impl::check_for_interrupt();
  }
}

impl::Answer TCPStore::ask(const impl::StoreRequest& request, std::chrono::milliseconds timeout) {
  const impl::Time deadline = impl::deadline_after(timeout);
  // A key that is there is found, however short the wait for one that is not.
  if (request.verb == Verb::Await)
    if (auto answer =
            ask({Verb::Find, request.key}, timeout == kNoTimeout ? timeout : timeout + 1s))
      return answer;

  std::string message = impl::encode(request);
  Descriptor socket = state_->take();
  if (!socket) {
    socket =
        impl::connect_to(state_->address, port_, std::max(deadline, impl::Clock::now() + 100ms));
    TORCH_CHECK_WITH(DistNetworkError, socket, "cannot reach ", location(), ": ",
                     impl::last_error());
    message.insert(0, impl::kGreeting);
  }

  std::string_view unsent = message;
  std::string received;
  while (impl::await_events(socket, unsent.empty() ? POLLIN : POLLOUT, deadline)) {
    const bool is_open =
        unsent.empty() ? impl::receive_some(socket, received) : impl::send_some(socket, unsent);
    TORCH_CHECK_WITH(DistNetworkError, is_open, "lost the connection to ", location());
    TORCH_CHECK_WITH(DistNetworkError,
                     received.empty() || received[0] == static_cast<char>(Verb::Set) ||
                         received[0] == static_cast<char>(Verb::Delete),
                     "another program answers in place of ", location());
    std::string_view rest = received;
    if (auto answer = impl::decode(rest)) {
      state_->give_back(std::move(socket));
      return answer->verb == Verb::Set ? impl::Answer(std::move(answer->value)) : std::nullopt;
    }
  }
  TORCH_CHECK_WITH(DistNetworkError, request.verb == Verb::Await, location(),
                   " did not answer within ", timeout.count(), " ms");
  return std::nullopt;
}

std::string TCPStore::location() const {
  const std::string place = c10::str("the store at ", host_, ":", port_);
  return server_name_.empty() ? place : c10::str(place, " (served by ", server_name_, ")");
}

std::string TCPStore::local_address() const { return state_->local_address; }

}  // namespace c10d
