/// \file
/// A set of dispatch keys in one word.
///
/// The low bits are backends and the bits above them functionalities, so `AutogradCPU` is two bits
/// and `CPU` shares one of them. Dispatch is a few ORs, a mask and a count of leading zeros.
/// See \ref book_dispatcher.
///
/// In PyTorch: c10/core/DispatchKeySet.h.
#pragma once

#include <c10/core/DispatchKey.h>

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace c10 {

/// The keys that a tensor carries, or that a call has still to pass.
class DispatchKeySet {
 public:
  /// Selects the constructor of the full set.
  enum Full : uint8_t { FULL };
  /// Selects the constructor of the keys that run after a given one.
  enum FullAfter : uint8_t { FULL_AFTER };

  /// The empty set.
  constexpr DispatchKeySet() = default;
  /// Every key.
  constexpr DispatchKeySet(Full /*tag*/)
      : bits_((uint64_t{1} << (num_backends + impl::kNumFunctionalities)) - 1) {}
  /// Every backend, and every functionality that runs after `key`. A kernel masks with this to
  /// pass the call on.
  constexpr DispatchKeySet(FullAfter /*tag*/, DispatchKey key)
      : bits_(functionality_bit(key) - 1) {}
  /// One backend and no functionality.
  constexpr explicit DispatchKeySet(BackendComponent backend)
      : bits_(uint64_t{1} << static_cast<int>(backend)) {}
  /// One key, which must not be an alias.
  constexpr explicit DispatchKeySet(DispatchKey key) {
    TORCH_CHECK(!isAliasDispatchKey(key), key, " is an alias, which no key set can hold");
    if (key != DispatchKey::Undefined) bits_ = functionality_bit(key);
    if (key >= DispatchKey::CPU) bits_ |= DispatchKeySet(toBackendComponent(key)).bits_;
  }
  /// Several keys.
  constexpr DispatchKeySet(std::initializer_list<DispatchKey> keys) {
    for (const DispatchKey key : keys) bits_ |= DispatchKeySet(key).bits_;
  }

  /// The set with these bits.
  static constexpr DispatchKeySet from_raw_repr(uint64_t bits) {
    DispatchKeySet keys;
    keys.bits_ = bits;
    return keys;
  }
  /// Its bits.
  constexpr uint64_t raw_repr() const { return bits_; }
  /// Whether no bit is set.
  constexpr bool empty() const { return bits_ == 0; }
  /// Whether it holds `key`.
  constexpr bool has(DispatchKey key) const { return has_all(DispatchKeySet(key)); }
  /// Whether it holds all of `keys`.
  constexpr bool has_all(DispatchKeySet keys) const { return (*this & keys) == keys; }
  /// Whether it holds `backend`.
  constexpr bool has_backend(BackendComponent backend) const {
    return has_all(DispatchKeySet(backend));
  }

  // [arithmetic]
  /// The union.
  constexpr DispatchKeySet operator|(DispatchKeySet other) const {
    return from_raw_repr(bits_ | other.bits_);
  }
  /// The intersection.
  constexpr DispatchKeySet operator&(DispatchKeySet other) const {
    return from_raw_repr(bits_ & other.bits_);
  }
  /// Without the functionalities of `other`. Backends stay: dropping `AutogradCPU` must not drop
  /// `CPU`.
  constexpr DispatchKeySet operator-(DispatchKeySet other) const {
    return from_raw_repr(bits_ & ~(other.bits_ & ~kBackendBits));
  }

  /// The functionality that runs first, or `Undefined` if there is none.
  constexpr DispatchKey highestFunctionalityKey() const {
    return static_cast<DispatchKey>(std::bit_width(bits_ >> num_backends));
  }
  /// The backend that wins; the CPU if there is none.
  constexpr BackendComponent highestBackendKey() const {
    return static_cast<BackendComponent>(std::bit_width((bits_ & kBackendBits) | 1) - 1);
  }
  /// The key that runs first: the column of the operator's table.
  constexpr DispatchKey highestPriorityTypeId() const {
    return toRuntimePerBackendFunctionalityKey(highestFunctionalityKey(), highestBackendKey());
  }
  // [arithmetic]

  /// With `key` added.
  [[nodiscard]] constexpr DispatchKeySet add(DispatchKey key) const {
    return *this | DispatchKeySet(key);
  }
  /// Without the functionality of `key`.
  [[nodiscard]] constexpr DispatchKeySet remove(DispatchKey key) const {
    return *this - DispatchKeySet(key);
  }
  /// Whether the bits are equal.
  constexpr bool operator==(const DispatchKeySet&) const = default;

 private:
  static constexpr uint64_t kBackendBits = (uint64_t{1} << num_backends) - 1;

  static constexpr uint64_t functionality_bit(DispatchKey key) {
    return uint64_t{1} << (num_backends + static_cast<int>(toFunctionalityKey(key)) - 1);
  }

  uint64_t bits_ = 0;
};

/// Autograd, on whichever backend.
inline constexpr DispatchKeySet autograd_dispatch_keyset{DispatchKey::AutogradFunctionality};
/// Both of the keys that autograd uses.
inline constexpr DispatchKeySet autograd_dispatch_keyset_with_ADInplaceOrView =
    autograd_dispatch_keyset.add(DispatchKey::ADInplaceOrView);
/// Autocast, on whichever backend.
inline constexpr DispatchKeySet autocast_dispatch_keyset{
    DispatchKey::AutocastCPU, DispatchKey::AutocastCUDA, DispatchKey::AutocastPrivateUse1};
/// The mask with which an autograd kernel passes a call on.
inline constexpr DispatchKeySet after_autograd_keyset(DispatchKeySet::FULL_AFTER,
                                                      DispatchKey::AutogradFunctionality);
/// The mask with which an ADInplaceOrView kernel passes a call on.
inline constexpr DispatchKeySet after_ADInplaceOrView_keyset(DispatchKeySet::FULL_AFTER,
                                                             DispatchKey::ADInplaceOrView);

/// "DispatchKeySet(CPU, AutogradCPU)", from the last to run to the first.
std::string toString(DispatchKeySet keys);
/// Prints toString().
std::ostream& operator<<(std::ostream& out, DispatchKeySet keys);

namespace impl {

/// "CPU, AutogradCPU".
std::string key_names(DispatchKeySet keys);

}  // namespace impl
}  // namespace c10
