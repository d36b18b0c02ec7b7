/// \file
/// The constructors, for Python's extension. See Note [Only virtual calls].
#pragma once

#include <distributed/Backend.h>
#include <distributed/stores/TCPStore.h>

namespace c10d::impl {

struct Factory {
  using AnyStore = c10::intrusive_ptr<Store>;

  /// Also gives the port.
  std::pair<AnyStore, uint16_t> (*tcp_store)(const std::string& host, const TCPStoreOptions&);
  AnyStore (*file_store)(const std::string& path, int workers);
  AnyStore (*hash_store)();
  AnyStore (*prefix_store)(const std::string& prefix, const AnyStore& store);
  c10::intrusive_ptr<Backend> (*group)(const std::string& backend, const AnyStore& store, int rank,
                                       int size, const Backend::Options&);
  bool (*has_nccl)();
};

}  // namespace c10d::impl

extern "C" const c10d::impl::Factory* tensorglass_distributed_factory();
