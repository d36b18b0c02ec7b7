#include <distributed/impl/Deadline.h>
#include <distributed/stores/HashStore.h>
#include <distributed/stores/impl/Table.h>

namespace c10d {

struct HashStore::State {
  std::mutex mutex;
  std::condition_variable changed;
  impl::Table table;
};

HashStore::HashStore() : state_(std::make_unique<State>()) {}
HashStore::~HashStore() = default;

impl::Answer HashStore::ask(const impl::StoreRequest& request, std::chrono::milliseconds timeout) {
  std::unique_lock lock(state_->mutex);
  if (request.verb == Verb::Await) {
    impl::await(state_->changed, lock, impl::deadline_after(timeout),
                [&] { return state_->table.apply(request).has_value(); });
  } else {
    state_->changed.notify_all();
  }
  return state_->table.apply(request);
}

}  // namespace c10d
