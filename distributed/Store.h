/// \file
/// A small table of keys and bytes that every rank can reach before any group exists.
///
/// Ranks leave their addresses in it to find each other, and compare notes there when a collective
/// stalls. Tensors never pass through it. Any thread may call any member.
///
/// In PyTorch: torch/csrc/distributed/c10d/Store.hpp.
#pragma once

#include <c10/util/intrusive_ptr.h>
#include <distributed/Types.h>

#include <atomic>
#include <optional>
#include <string>
#include <vector>

namespace c10d {
namespace impl {

/// All that can be asked of a store. Each is atomic, and is answered with a string or with nothing.
struct StoreRequest {
  enum class Verb : uint8_t {
    Set,         ///< Answers nothing.
    Find,        ///< Answers with the value.
    Await,       ///< The same, once there is one or the timeout has passed.
    Add,         ///< Adds a number, in decimal, and answers with the sum.
    Append,      ///< Answers nothing.
    CompareSet,  ///< Sets it if it is `expected`, and answers with what it then is.
    Delete,      ///< Answers if there was such a key.
    Count,       ///< Answers with the number of keys.
  };

  Verb verb = Verb::Find;
  std::string key = {};
  std::string value = {};
  std::string expected = {};  ///< A missing key counts as empty.
};

}  // namespace impl

/// The interface of TCPStore, FileStore, HashStore and PrefixStore.
class Store : public c10::intrusive_ptr_target {
 public:
  /// A value.
  using Bytes = std::vector<uint8_t>;
  /// How long a key is waited for, unless the store is told otherwise.
  static constexpr std::chrono::milliseconds kDefaultTimeout = std::chrono::minutes(5);

  /// Internal: all the functions below come here. See Note [Only virtual calls].
  virtual std::optional<std::string> ask(const impl::StoreRequest& request,
                                         std::chrono::milliseconds timeout) = 0;
  /// Internal: where it is, for errors.
  virtual std::string location() const = 0;
  /// Internal: this machine's address on the way to the store, or "" if that takes no network.
  virtual std::string local_address() const { return ""; }

  /// How long a key is waited for. Zero is no limit.
  std::chrono::milliseconds getTimeout() const { return timeout_; }
  /// Changes that.
  void setTimeout(std::chrono::milliseconds timeout) { timeout_ = timeout; }

  /// Gives a key a value.
  void set(const std::string& key, const std::string& value) {
    ask({Verb::Set, key, value}, timeout_);
  }
  /// The same, from bytes.
  void set(const std::string& key, const Bytes& value) { set(key, text_of(value)); }
  /// The value of a key, once it has one.
  std::string get_to_str(const std::string& key) { return await(key, timeout_); }
  /// The same, as bytes.
  Bytes get(const std::string& key) { return bytes_of(get_to_str(key)); }
  /// Adds to a counter, which starts at zero, and returns the sum.
  int64_t add(const std::string& key, int64_t amount) {
    const auto sum = ask({Verb::Add, key, std::to_string(amount)}, timeout_);
    if (!sum)
      C10_THROW_ERROR(DistStoreError, "cannot add ", amount, " to the value of '", key, "'");
    return std::stoll(*sum);
  }
  /// Lengthens a value.
  void append(const std::string& key, const Bytes& more) {
    ask({Verb::Append, key, text_of(more)}, timeout_);
  }
  /// Sets a key if its value is `expected`, and returns the value that it then has. A missing key
  /// counts as empty, and if it stays missing, `expected` is returned.
  std::string compareSet(const std::string& key, const std::string& expected,
                         const std::string& desired) {
    return ask({Verb::CompareSet, key, desired, expected}, timeout_).value_or(expected);
  }
  /// The same, for bytes.
  Bytes compareSet(const std::string& key, const Bytes& expected, const Bytes& desired) {
    return bytes_of(compareSet(key, text_of(expected), text_of(desired)));
  }
  /// Removes a key, and says whether it was there.
  bool deleteKey(const std::string& key) { return ask({Verb::Delete, key}, timeout_).has_value(); }
  /// How many keys there are.
  int64_t getNumKeys() { return std::stoll(ask({Verb::Count}, timeout_).value_or("0")); }
  /// Whether all these keys have values.
  bool check(const std::vector<std::string>& keys) {
    for (const std::string& key : keys)
      if (!ask({Verb::Find, key}, timeout_)) return false;
    return true;
  }
  /// Blocks until they have.
  void wait(const std::vector<std::string>& keys) { wait(keys, timeout_); }
  /// The same, for at most `timeout` each.
  void wait(const std::vector<std::string>& keys, std::chrono::milliseconds timeout) {
    for (const std::string& key : keys) await(key, timeout);
  }

 protected:
  /// Internal: shortens the verbs' names.
  using Verb = impl::StoreRequest::Verb;

 private:
  static std::string text_of(const Bytes& bytes) { return {bytes.begin(), bytes.end()}; }
  static Bytes bytes_of(const std::string& text) { return {text.begin(), text.end()}; }

  std::string await(const std::string& key, std::chrono::milliseconds timeout) {
    std::optional<std::string> value = ask({Verb::Await, key}, timeout);
    if (!value) {
      C10_THROW_ERROR(DistStoreError, "the key '", key, "' did not appear in ", location(),
                      " within ", timeout.count(), " ms");
    }
    return std::move(*value);
  }

  std::atomic<std::chrono::milliseconds> timeout_ = kDefaultTimeout;
};

}  // namespace c10d
