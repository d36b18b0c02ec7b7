#include <distributed/stores/PrefixStore.h>

namespace c10d {

PrefixStore::PrefixStore(const std::string& prefix, c10::intrusive_ptr<Store> store)
    : prefix_(prefix + '/'), store_(std::move(store)) {
  TORCH_CHECK_VALUE(store_, "a PrefixStore needs a store to put its keys in");
  setTimeout(store_->getTimeout());
}

std::optional<std::string> PrefixStore::ask(const impl::StoreRequest& request,
                                            std::chrono::milliseconds timeout) {
  return store_->ask({request.verb, prefix_ + request.key, request.value, request.expected},
                     timeout);
}

}  // namespace c10d
