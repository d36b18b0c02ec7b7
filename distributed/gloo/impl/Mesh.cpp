#include <distributed/gloo/impl/Mesh.h>
#include <distributed/gloo/impl/SpinBrake.h>
#include <distributed/impl/Engine.h>
#include <gloo/barrier.h>
#include <gloo/common/error.h>
#include <gloo/common/logging.h>
#include <gloo/rendezvous/context.h>
#include <gloo/transport/context.h>
#include <gloo/transport/tcp/device.h>
#include <gloo/transport/unbound_buffer.h>

#include <cstring>

namespace c10d::impl {
namespace {

using gloo::transport::UnboundBuffer;

// Gloo has no endless wait, and closes every connection when one of its own timeouts ends.
constexpr Duration kForEver = std::chrono::years(10);

// The labels of our own messages.
enum Slot : uint64_t { kSentinel = 1, kPing };

// FNV-1a, and then a mix so that calls which differ a little differ in every bit.
uint64_t hash_of(const Call& call, int step) {
  uint64_t hash = 0xcbf29ce484222325;
  const auto take = [&](uint64_t value) { hash = (hash ^ value) * 0x100000001b3; };
  for (const char letter : call.signature) take(static_cast<uint8_t>(letter));
  take(call.sequence);
  take(step);
  take(hash >> 32);
  return hash ^ (hash >> 29);
}

class StoreForGloo final : public gloo::rendezvous::Store {
 public:
  StoreForGloo(c10d::Store& store, Duration timeout) : store_(store), timeout_(timeout) {}

  void set(const std::string& key, const std::vector<char>& data) override {
    store_.set("gloo/" + key, std::string(data.begin(), data.end()));
  }
  std::vector<char> get(const std::string& key) override {
    wait({key});
    const std::string value = store_.get_to_str("gloo/" + key);
    return {value.begin(), value.end()};
  }
  using gloo::rendezvous::Store::wait;
  void wait(const std::vector<std::string>& keys) override {
    for (const std::string& key : keys) store_.wait({"gloo/" + key}, timeout_);
  }

 private:
  c10d::Store& store_;
  const Duration timeout_;
};

std::shared_ptr<gloo::transport::Device> default_device(const Store& store, bool is_one_machine) {
  gloo::transport::tcp::attr place;
  const char* const interfaces = std::getenv("GLOO_SOCKET_IFNAME");
  if (interfaces != nullptr && *interfaces != '\0') {
    place.iface = std::string(interfaces, std::strcspn(interfaces, ","));
  } else {
    place.hostname = is_one_machine ? "127.0.0.1" : outward_address(store);
  }
  return gloo::transport::tcp::CreateDevice(place);
}

[[noreturn]] void fail_to_connect(const Roster& roster, const std::exception& error) {
  C10_THROW_ERROR(DistNetworkError, roster.named({roster.rank}), " cannot connect to group ",
                  roster.name, "; GLOO_SOCKET_IFNAME picks the interface. ", error.what());
}

}  // namespace

struct Mesh::Peer {
  // A receive that is never matched. Gloo fails it when the connection closes.
  std::unique_ptr<UnboundBuffer> sentinel;
  // The first byte is sent. The second is received into, and so shows that the peer's has come.
  char ping_bytes[2] = {1, 0};
  std::unique_ptr<UnboundBuffer> ping;
  Time heard;
};

class Mesh::Buffer final : public UnboundBuffer {
 public:
  Buffer(Mesh& mesh, uint64_t hash, void* data, size_t bytes)
      : UnboundBuffer(data, bytes),
        mesh_(mesh),
        hash_(hash),
        inner_(mesh.context_->createUnboundBuffer(data, bytes)) {}

  void send(int peer, uint64_t slot, size_t offset, size_t bytes) override {
    peers_.insert(peer);
    post([&] { inner_->send(peer, slot ^ hash_, offset, bytes); });
  }
  void recv(int peer, uint64_t slot, size_t offset, size_t bytes) override {
    peers_.insert(peer);
    post([&] { inner_->recv(peer, slot ^ hash_, offset, bytes); });
  }
  void recv(std::vector<int> peers, uint64_t slot, size_t offset, size_t bytes) override {
    peers_.insert(peers.begin(), peers.end());
    post([&] { inner_->recv(peers, slot ^ hash_, offset, bytes); });
  }
  bool waitRecv(int* peer, Duration /*timeout*/) override {
    return wait([&] { return inner_->waitRecv(peer, kForEver); });
  }
  bool waitSend(int* peer, Duration /*timeout*/) override {
    return wait([&] { return inner_->waitSend(peer, kForEver); });
  }
  void abortWaitRecv() override { inner_->abortWaitRecv(); }
  void abortWaitSend() override { inner_->abortWaitSend(); }

  // These two are called with the mesh's lock.
  void stop() {
    is_stopped_ = true;
    abortWaitRecv();
    abortWaitSend();
  }
  // Gloo does not wake a receive that has begun, or one from any rank, when its senders die.
  void stop_if_forsaken() {
    const auto is_gone = [&](int peer) { return mesh_.is_closed(peer); };
    forsaken_ticks_ = std::ranges::all_of(peers_, is_gone) ? forsaken_ticks_ + 1 : 0;
    if (forsaken_ticks_ > 2) stop();
  }

 private:
  template <class Step>
  void post(const Step& step) {
    guarded([&] {
      const std::lock_guard no_spinning(*mesh_.brake_);
      step();
    });
  }

  template <class Wait>
  bool wait(const Wait& inner_wait) {
    guarded([&] {
      struct Listed {
        ~Listed() {
          const std::lock_guard lock(buffer->mesh_.mutex_);
          buffer->mesh_.waiting_.erase(buffer);
        }
        Buffer* buffer;
      } const listed{this};
      {
        const std::lock_guard lock(mesh_.mutex_);
        mesh_.waiting_.insert(this);
        forsaken_ticks_ = 0;
      }
      if (mesh_.is_cut_ || is_stopped_ || !inner_wait()) throw CutOff();
    });
    return true;
  }

  // The connections must be closed before the algorithm frees memory that they may be filling.
  template <class Step>
  void guarded(const Step& step) {
    try {
      step();
    } catch (const std::exception& error) {
      if (mesh_.watchdog_ == nullptr) throw;
      mesh_.watchdog_->fail(c10::str("a connection of ", mesh_.roster_.named({mesh_.roster_.rank}),
                                     " broke: ", error.what()),
                            /*asks_who=*/true);
      mesh_.cut();
      throw CutOff();
    }
  }

  Mesh& mesh_;
  const uint64_t hash_;
  const std::unique_ptr<UnboundBuffer> inner_;
  std::set<int> peers_;
  std::atomic<bool> is_stopped_ = false;
  int forsaken_ticks_ = 0;
};

class Mesh::Transport final : public gloo::transport::Context {
 public:
  Transport(Mesh& mesh, uint64_t hash)
      : gloo::transport::Context(mesh.roster_.rank, mesh.roster_.size), mesh_(mesh), hash_(hash) {}

  std::unique_ptr<gloo::transport::Pair>& getPair(int peer) override {
    return mesh_.context_->getPair(peer);
  }
  std::unique_ptr<gloo::transport::Pair>& createPair(int peer) override { return getPair(peer); }
  std::unique_ptr<UnboundBuffer> createUnboundBuffer(void* data, size_t bytes) override {
    return std::make_unique<Buffer>(mesh_, hash_, data, bytes);
  }

 private:
  Mesh& mesh_;
  const uint64_t hash_;
};

class Mesh::Context final : public gloo::Context {
 public:
  Context(Mesh& mesh, uint64_t hash) : gloo::Context(mesh.roster_.rank, mesh.roster_.size) {
    transportContext_ = std::make_shared<Transport>(mesh, hash);
  }
};

Mesh::Mesh(Store& store, const Roster& roster, std::shared_ptr<gloo::transport::Device> device)
    : roster_(roster), is_one_machine_(meet(store, roster)), peers_(roster.size) {
  try {
    if (!device) device = default_device(store, is_one_machine_);
    auto context = std::make_shared<gloo::rendezvous::Context>(roster.rank, roster.size);
    // Gloo counts this in an int of milliseconds.
    const Duration timeout =
        std::min<Duration>(left_until(deadline_after(roster.timeout)), std::chrono::days(20));
    context->setTimeout(timeout);
    StoreForGloo addresses(store, timeout);
    context->connectFullMesh(addresses, device);
    context_ = context;
    brake_ = std::make_unique<SpinBrake>(device);
    for (int rank = 0; rank < roster.size; ++rank) {
      if (rank == roster.rank) continue;
      peers_[rank].sentinel = context_->createUnboundBuffer(nullptr, 0);
      peers_[rank].sentinel->recv(rank, kSentinel);
    }
    // No rank may leave, and take the store with it, while another is still connecting.
    gloo::BarrierOptions all_connected(context_);
    gloo::barrier(all_connected);
  } catch (const gloo::Exception& error) {
    fail_to_connect(roster, error);
  } catch (const gloo::EnforceNotMet& error) {
    fail_to_connect(roster, error);
  }
}

Mesh::~Mesh() = default;

std::shared_ptr<gloo::Context> Mesh::context_for(const Call& call, int step) {
  return std::make_shared<Context>(*this, hash_of(call, step));
}

int Mesh::transfer(const Call& call, Kind kind, int64_t peer, void* data, size_t bytes) {
  Buffer buffer(*this, hash_of(call, 0), data, bytes);
  int other = static_cast<int>(peer);
  if (kind == Kind::Send) {
    buffer.send(other, 0, 0, bytes);
    buffer.waitSend(nullptr, kForEver);
    return other;
  }
  if (peer != kAnyRank) {
    buffer.recv(other, 0, 0, bytes);
  } else {
    std::vector<int> everyone;
    for (int rank = 0; rank < roster_.size; ++rank)
      if (rank != roster_.rank) everyone.push_back(rank);
    buffer.recv(everyone, 0, 0, bytes);
  }
  buffer.waitRecv(&other, kForEver);
  return other;
}

void Mesh::barrier(const Call& call) {
  gloo::BarrierOptions options(context_for(call));
  gloo::barrier(options);
}

std::string Mesh::poll() {
  const std::lock_guard lock(mutex_);
  for (Buffer* buffer : waiting_) buffer->stop_if_forsaken();
  return "";
}

bool Mesh::is_closed(int rank) {
  if (rank == roster_.rank) return false;
  try {
    peers_[rank].sentinel->abortWaitRecv();
    peers_[rank].sentinel->waitRecv(kForEver);
    return false;
  } catch (const std::exception&) {
    return true;
  }
}

std::vector<int> Mesh::closed() {
  std::vector<int> ranks;
  for (int rank = 0; rank < roster_.size; ++rank)
    if (is_closed(rank)) ranks.push_back(rank);
  return ranks;
}

void Mesh::ping() {
  for (int rank = 0; rank < roster_.size; ++rank) {
    Peer& peer = peers_[rank];
    const bool has_come = std::atomic_ref(peer.ping_bytes[1]).exchange(0) != 0;
    if (has_come) peer.heard = last_ping_;  // It came at some time since then.
    if (rank == roster_.rank || (peer.ping && !has_come)) continue;
    if (!peer.ping) peer.ping = context_->createUnboundBuffer(peer.ping_bytes, 2);
    try {
      peer.ping->recv(rank, kPing, 1, 1);
      peer.ping->send(rank, kPing, 0, 1);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): closed() tells of it
    }
  }
  last_ping_ = Clock::now();
}

std::vector<int> Mesh::unheard_since(Time time) {
  std::vector<int> ranks;
  for (int rank = 0; rank < roster_.size; ++rank)
    if (rank != roster_.rank && peers_[rank].heard < time) ranks.push_back(rank);
  return ranks;
}

void Mesh::cut() {
  const std::lock_guard lock(mutex_);
  if (is_cut_) return;
  try {
    // A wait that times out is Gloo's one way to close every connection and fail what is pending.
    context_->createUnboundBuffer(nullptr, 0)->waitRecv(Duration(1));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): that is the timeout
  }
  is_cut_ = true;
  for (Buffer* buffer : waiting_) buffer->stop();
}

}  // namespace c10d::impl
