/// \file
/// What every store keeps, and how a request is written to a socket or a file.
#pragma once

#include <distributed/Store.h>

#include <string_view>
#include <unordered_map>

namespace c10d::impl {

using Answer = std::optional<std::string>;

/// It has no lock, and does not wait: Await is answered as Find is.
class Table {
 public:
  Answer apply(const StoreRequest& request);
  /// Grows whenever a request changes something.
  uint64_t version() const { return version_; }

 private:
  Answer add(const std::string& key, const std::string& amount);

  std::unordered_map<std::string, std::string> values_;
  uint64_t version_ = 0;
};

/// A byte for the verb, three lengths of four bytes with the lowest first, and the three strings.
std::string encode(const StoreRequest& request);
/// Takes a request off the front of `bytes`. Gives nothing if it is not all there yet, and throws
/// if no request starts so.
std::optional<StoreRequest> decode(std::string_view& bytes);

}  // namespace c10d::impl
