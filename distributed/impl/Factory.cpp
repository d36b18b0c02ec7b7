#include <distributed/gloo/ProcessGroupGloo.h>
#include <distributed/impl/Factory.h>
#include <distributed/nccl/ProcessGroupNCCL.h>
#include <distributed/nccl/impl/Api.h>
#include <distributed/stores/FileStore.h>
#include <distributed/stores/HashStore.h>
#include <distributed/stores/PrefixStore.h>

namespace c10d::impl {
namespace {

using AnyStore = Factory::AnyStore;

template <class Kind>
c10::intrusive_ptr<Backend> make_group(const AnyStore& store, int rank, int size,
                                       const Backend::Options& common) {
  auto options = Kind::Options::create();
  static_cast<Backend::Options&>(*options) = common;
  return c10::make_intrusive<Kind>(store, rank, size, options);
}

constexpr Factory kFactory = {
    [](const std::string& host, const TCPStoreOptions& options) {
      const auto store = c10::make_intrusive<TCPStore>(host, options);
      return std::pair<AnyStore, uint16_t>(store, store->getPort());
    },
    [](const std::string& path, int workers) -> AnyStore {
      return c10::make_intrusive<FileStore>(path, workers);
    },
    []() -> AnyStore { return c10::make_intrusive<HashStore>(); },
    [](const std::string& prefix, const AnyStore& store) -> AnyStore {
      return c10::make_intrusive<PrefixStore>(prefix, store);
    },
    [](const std::string& backend, const AnyStore& store, int rank, int size,
       const Backend::Options& options) {
      return backend == "nccl" ? make_group<ProcessGroupNCCL>(store, rank, size, options)
                               : make_group<ProcessGroupGloo>(store, rank, size, options);
    },
    [] {
      try {
        return nccl::api(), true;
      } catch (const c10::Error&) {
        return false;
      }
    },
};

}  // namespace
}  // namespace c10d::impl

const c10d::impl::Factory* tensorglass_distributed_factory() { return &c10d::impl::kFactory; }
