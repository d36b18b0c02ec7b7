#include <arpa/inet.h>
#include <distributed/impl/Roster.h>
#include <distributed/stores/impl/Socket.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

namespace c10d::impl {
namespace {

using Verb = StoreRequest::Verb;

constexpr size_t kMostNamed = 8;

std::string host_name() {
  char name[256] = "";
  gethostname(name, sizeof name - 1);
  return name;
}

// Two processes share a loopback interface if they share a kernel and a network namespace.
std::string machine() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  struct stat network{};
  stat("/proc/self/ns/net", &network);
  return c10::str(boot.empty() ? host_name() : boot, " ", network.st_ino);
}

}  // namespace

Roster::Roster(int rank, int size, const Backend::Options& options)
    : rank(rank),
      size(size),
      name(options.group_name),
      global_ranks(options.global_ranks_in_group),
      timeout(options.timeout) {
  TORCH_CHECK_VALUE(rank >= 0 && rank < size, "there is no rank ", rank, " among ", size);
  TORCH_CHECK_VALUE(timeout.count() >= 0, "a timeout cannot be ", timeout.count(), " ms");
  TORCH_CHECK_VALUE(global_ranks.empty() || std::ssize(global_ranks) == size, "a group of ", size,
                    " ranks cannot have ", global_ranks.size(), " global ranks");
}

int64_t Roster::global(int64_t place) const {
  return global_ranks.empty() ? place : static_cast<int64_t>(global_ranks[place]);
}

std::string Roster::named(const std::vector<int>& places) const {
  std::string text;
  for (size_t i = 0; i < places.size(); ++i) {
    if (i == kMostNamed) return c10::str(text, " and ", places.size() - i, " more");
    text += c10::str(i == 0                   ? ""
                     : i + 1 == places.size() ? " and "
                                              : ", ",
                     "rank ", global(places[i]));
  }
  return text;
}

bool meet(Store& store, const Roster& roster) {
  const Time deadline = deadline_after(roster.timeout);
  const auto key_of = [](int rank) { return c10::str("joined/", rank); };
  const std::string size = c10::str(roster.size, " ");
  const std::string mine = size + machine();
  store.set(key_of(roster.rank), mine);

  bool is_one_machine = true;
  std::vector<int> missing;
  for (int rank = 0; rank < roster.size; ++rank) {
    const auto theirs = missing.empty()
                            ? store.ask({Verb::Await, key_of(rank)}, left_until(deadline))
                            : store.ask({Verb::Find, key_of(rank)}, store.getTimeout());
    if (!theirs) missing.push_back(rank);
    TORCH_CHECK_WITH(DistStoreError, !theirs || theirs->starts_with(size),
                     roster.named({roster.rank}), " expects ", size, "ranks in group ", roster.name,
                     ", but ", roster.named({rank}), " expects ", std::stoi(*theirs));
    is_one_machine = is_one_machine && theirs == mine;
  }
  TORCH_CHECK_WITH(DistStoreError, missing.empty(), roster.named(missing), " did not join group ",
                   roster.name, " at ", store.location(), " within ", roster.timeout.count(),
                   " ms");
  return is_one_machine;
}

std::string outward_address(const Store& store) {
  std::vector<std::string> candidates = {store.local_address()};
  const auto is_outward = [](const std::string& one) { return !one.empty() && !is_loopback(one); };
  if (is_outward(candidates[0])) return candidates[0];

  // The interfaces' addresses, led by the one that the machine's name stands for.
  candidates.clear();
  ifaddrs* interfaces = nullptr;
  getifaddrs(&interfaces);
  for (const ifaddrs* one = interfaces; one != nullptr; one = one->ifa_next) {
    if (one->ifa_addr == nullptr || one->ifa_addr->sa_family != AF_INET) continue;
    char text[INET_ADDRSTRLEN] = "";
    inet_ntop(AF_INET, &reinterpret_cast<sockaddr_in*>(one->ifa_addr)->sin_addr, text, sizeof text);
    if ((one->ifa_flags & IFF_UP) != 0 && is_outward(text)) candidates.emplace_back(text);
  }
  freeifaddrs(interfaces);
  TORCH_CHECK_WITH(
      DistNetworkError, !candidates.empty(),
      "other ranks are on other machines, and "
      "this one has no IPv4 address but loopback; name an interface in GLOO_SOCKET_IFNAME");
  if (candidates.size() == 1) return candidates[0];
  const auto named = std::ranges::find_first_of(candidates, addresses_of(host_name()));
  return named != candidates.end() ? *named : candidates[0];
}

}  // namespace c10d::impl
