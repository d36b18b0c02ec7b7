#include <distributed/stores/impl/Server.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

namespace c10d::impl {
namespace {

using Verb = StoreRequest::Verb;

// Connections that have not greeted must not use up the process's descriptors.
constexpr ptrdiff_t kMostStrangers = 128;

}  // namespace

Server::Server(Descriptor listener)
    : listener_(std::move(listener)), stop_(eventfd(0, EFD_CLOEXEC)) {
  TORCH_CHECK_WITH(DistNetworkError, stop_, "cannot start a store's server: ", last_error());
  thread_ = std::thread([this] { run(); });
}

Server::~Server() {
  eventfd_write(stop_.get(), 1);
  thread_.join();
  // A forked child may share these, and closing ours would then not end them.
  shutdown(listener_.get(), SHUT_RDWR);
  for (const Client& client : clients_) shutdown(client.socket.get(), SHUT_RDWR);
}

void Server::run() {
  std::vector<pollfd> polled;
  while (true) {
    polled = {{stop_.get(), POLLIN, 0}, {listener_.get(), POLLIN, 0}};
    for (const Client& client : clients_)
      polled.push_back(
          {client.socket.get(), client.answer.empty() ? short{POLLIN} : short{POLLOUT}, 0});
    if (poll(polled.data(), polled.size(), -1) < 0) continue;
    if (polled[0].revents != 0) return;

    const uint64_t version = table_.version();
    auto client = clients_.begin();
    for (size_t i = 2; i < polled.size(); ++i) {
      const bool stays = polled[i].revents == 0 ||
                         (client->answer.empty() ? read_from(*client) : write_to(*client));
      client = stays ? std::next(client) : clients_.erase(client);
    }
    if (table_.version() != version)
      for (Client& waiter : clients_) try_to_answer(waiter);
    if (polled[1].revents != 0) accept_one();
  }
}

void Server::accept_one() {
  Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  const bool is_full = !socket && (errno == EMFILE || errno == ENFILE);
  const auto is_stranger = [](const Client& client) { return !client.has_greeted; };
  const ptrdiff_t strangers = std::ranges::count_if(clients_, is_stranger);
  if (strangers >= (is_full ? 1 : kMostStrangers)) {
    clients_.erase(std::ranges::find_if(clients_, is_stranger));
  } else if (is_full) {
    std::this_thread::sleep_for(Duration(10));
  }
  if (socket) clients_.push_back({std::move(socket)});
}

bool Server::read_from(Client& client) try {
  // A client that is waiting for a key has nothing to say, except that it has given up.
  if (!receive_some(client.socket, client.received) || client.awaited) return false;
  std::string_view rest = client.received;
  if (!client.has_greeted) {
    if (!rest.starts_with(kGreeting)) return kGreeting.starts_with(rest);
    client.has_greeted = true;
    client.received.erase(0, kGreeting.size());
    rest = client.received;
  }
  client.awaited = decode(rest);
  if (!client.awaited) return true;
  if (!rest.empty()) return false;
  client.received = std::string();
  try_to_answer(client);
  return client.answer.empty() || write_to(client);
} catch (const std::exception&) {
  return false;
}

void Server::try_to_answer(Client& client) {
  if (!client.awaited) return;
  Answer answer = table_.apply(*client.awaited);
  if (!answer && client.awaited->verb == Verb::Await) return;
  client.awaited.reset();
  try {
    client.answer = encode({answer ? Verb::Set : Verb::Delete, "", std::move(answer).value_or("")});
  } catch (const std::exception&) {  // Appends have made the value too long to send.
    shutdown(client.socket.get(), SHUT_RDWR);
  }
}

bool Server::write_to(Client& client) {
  std::string_view rest = std::string_view(client.answer).substr(client.sent);
  if (!send_some(client.socket, rest)) return false;
  client.sent = client.answer.size() - rest.size();
  if (rest.empty()) {
    client.answer = std::string();
    client.sent = 0;
  }
  return true;
}

}  // namespace c10d::impl
