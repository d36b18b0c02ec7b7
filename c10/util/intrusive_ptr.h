/// \file
/// Shared ownership with the count inside the object.
///
/// A `Tensor` is one of these and nothing more. With the count in the object, a handle is one word,
/// making one is one allocation, and a raw pointer can become an owner again, which is how tensors
/// cross into Python and back. See \ref book_tensor.
///
///     struct Thing : c10::intrusive_ptr_target {};
///     auto thing = c10::make_intrusive<Thing>();
///
/// Threads may copy and drop different handles to one object at once; one handle needs a lock like
/// any variable. For a type that you cannot derive from the target, use `std::shared_ptr`.
///
/// In PyTorch: c10/util/intrusive_ptr.h.
#pragma once

#include <c10/trace/Switch.h>
#include <c10/util/Exception.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace c10 {
namespace detail {

template <class T>
struct NullPointer {
  static constexpr T* singleton() noexcept { return nullptr; }
};

}  // namespace detail

template <class T, class Null>
class intrusive_ptr;
template <class T, class Null>
class weak_intrusive_ptr;
class intrusive_ptr_target;

namespace impl {

inline uint32_t owners_of(const intrusive_ptr_target& object) noexcept;
/// Tells a trace that `object` has just gained an owner, or is about to lose one.
C10_COLD void report_count(const intrusive_ptr_target& object, int change) noexcept;

}  // namespace impl

// [target]
/// The base class of everything that an intrusive_ptr can own.
class intrusive_ptr_target {
 protected:
  constexpr intrusive_ptr_target() noexcept = default;
  /// A copy is a new object, which nobody owns yet.
  intrusive_ptr_target(const intrusive_ptr_target& /*other*/) noexcept {}
  /// Assignment changes the contents, and not who owns them.
  intrusive_ptr_target& operator=(const intrusive_ptr_target& /*other*/) noexcept { return *this; }
  virtual ~intrusive_ptr_target() = default;
  /// Internal: says that one of the owners has become, or has ceased to be, a Python object.
  void set_has_pyobject(bool has_one) const noexcept;

 private:
  /// Runs when the last owner leaves while weak pointers remain. They keep the object's bytes, so
  /// this is the moment to let go of anything large.
  virtual void release_resources() {}

  // Note [Two counts in one word]
  // The low half counts owners. The high half counts weak pointers, plus one for all the owners
  // together. One load can thus tell a handle that it is alone, which is the usual case.
  static constexpr uint64_t kOneOwner = 1;
  static constexpr uint64_t kOneWeak = uint64_t{1} << 32;
  static constexpr uint64_t kAlone = kOneOwner | kOneWeak;
  mutable std::atomic<uint64_t> counts_{0};
  // [target]

  // [pyobject]
  // Note [The Python object lives as long as its target]
  // A Python object that stands for the target is one of its owners. While there are others, they
  // hold one reference to that object between them, taken as the count goes from 1 to 2 and dropped
  // as it returns. So neither can die first, and yet no cycle is left when only Python cares.
  static constexpr uint32_t kHasPyObject = uint32_t{1} << 31;
  static constexpr uint32_t kOnlyPyObject = kHasPyObject | kOneOwner;
  virtual void incref_pyobject() const noexcept {}
  virtual void decref_pyobject() const noexcept {}
  /// Fails if the Python object is being destroyed.
  virtual bool try_incref_pyobject() const noexcept { return false; }
  // [pyobject]

  // [release]
  void drop_owner() const noexcept {
    // Nobody else can reach the object, so there is nobody to race with.
    if (counts_.load(std::memory_order_acquire) == kAlone) return delete this;
    if (impl::trace::enabled(impl::trace::Layer::Counts)) impl::report_count(*this, -1);
    const auto before = static_cast<uint32_t>(counts_.fetch_sub(1, std::memory_order_acq_rel));
    if (before == kOneOwner) {
      const_cast<intrusive_ptr_target*>(this)->release_resources();
      drop_weak();
    } else if (C10_UNLIKELY(before == kOnlyPyObject + 1)) {
      decref_pyobject();
    }
  }

  void drop_weak() const noexcept {
    if (counts_.fetch_sub(kOneWeak, std::memory_order_acq_rel) == kOneWeak) delete this;
  }
  // [release]

  // The caller holds a reference already, so these need no ordering.
  void add_owner() const noexcept {
    const auto before = static_cast<uint32_t>(counts_.fetch_add(1, std::memory_order_relaxed));
    if (C10_UNLIKELY(before == kOnlyPyObject)) incref_pyobject();
    if (impl::trace::enabled(impl::trace::Layer::Counts)) impl::report_count(*this, 1);
  }
  void add_weak() const noexcept { counts_.fetch_add(kOneWeak, std::memory_order_relaxed); }

  bool add_owner_if_alive() const noexcept;

  uint32_t owners() const noexcept {
    return static_cast<uint32_t>(counts_.load(std::memory_order_acquire)) & ~kHasPyObject;
  }
  uint32_t weak_count() const noexcept { return counts_.load(std::memory_order_acquire) >> 32; }

  template <class, class>
  friend class intrusive_ptr;
  template <class, class>
  friend class weak_intrusive_ptr;
  friend uint32_t impl::owners_of(const intrusive_ptr_target& object) noexcept;
};

/// \cond
inline uint32_t impl::owners_of(const intrusive_ptr_target& object) noexcept {
  return object.owners();
}
/// \endcond

/// Owns a `T` together with its other handles. `Null::singleton()` is what an empty one points to.
template <class T, class Null = detail::NullPointer<T>>
class intrusive_ptr {
 public:
  using element_type = T;  ///< What it points to.

  /// An empty pointer.
  intrusive_ptr() noexcept = default;
  /// An empty pointer.
  intrusive_ptr(std::nullptr_t) noexcept {}
  /// Becomes one more owner.
  intrusive_ptr(const intrusive_ptr& other) noexcept : target_(other.target_) { retain(); }
  /// Takes over from `other`, with no change of count.
  intrusive_ptr(intrusive_ptr&& other) noexcept : target_(other.release()) {}
  /// Converts from a pointer to a derived class.
  template <class From, class FromNull>
    requires std::is_convertible_v<From*, T*>
  intrusive_ptr(intrusive_ptr<From, FromNull> other) noexcept
      : target_(other.defined() ? other.release() : Null::singleton()) {}

  ~intrusive_ptr() {
    if (defined()) base()->drop_owner();
  }

  /// Lets go of its object and takes that of `other`.
  intrusive_ptr& operator=(intrusive_ptr other) noexcept {
    swap(other);
    return *this;
  }

  /// Makes a `T` and becomes its first owner.
  template <class... Args>
  static intrusive_ptr make(Args&&... args) {
    intrusive_ptr result = reclaim(new T(std::forward<Args>(args)...));
    result.base()->counts_.store(intrusive_ptr_target::kAlone, std::memory_order_relaxed);
    return result;
  }

  // [raw]
  /// Becomes empty without lowering the count. The caller must reclaim() the pointer one day.
  T* release() noexcept { return std::exchange(target_, Null::singleton()); }

  /// Takes back a pointer that release() gave out, without raising the count.
  static intrusive_ptr reclaim(T* owned) noexcept {
    intrusive_ptr result;
    result.target_ = owned;
    return result;
  }

  /// Becomes one more owner of an object that some handle owns already.
  static intrusive_ptr reclaim_copy(T* borrowed) noexcept {
    intrusive_ptr result = reclaim(borrowed);
    result.retain();
    return result;
  }
  // [raw]

  /// The object, still owned by this handle.
  T* get() const noexcept { return target_; }
  /// The object.
  T& operator*() const noexcept { return *target_; }
  /// The object.
  T* operator->() const noexcept { return target_; }
  /// Whether it points to an object.
  bool defined() const noexcept { return target_ != Null::singleton(); }
  /// The same as defined().
  explicit operator bool() const noexcept { return defined(); }

  /// How many handles own the object.
  uint32_t use_count() const noexcept { return defined() ? base()->owners() : 0; }
  /// How many weak pointers it has, plus one for the owners.
  uint32_t weak_use_count() const noexcept { return defined() ? base()->weak_count() : 0; }
  /// Whether this is the only owner.
  bool unique() const noexcept { return use_count() == 1; }

  /// Lets go of the object.
  void reset() noexcept { intrusive_ptr().swap(*this); }
  /// Exchanges objects with `other`.
  void swap(intrusive_ptr& other) noexcept { std::swap(target_, other.target_); }

  /// Whether both point to one object.
  bool operator==(const intrusive_ptr& other) const noexcept = default;
  /// Whether it is empty.
  bool operator==(std::nullptr_t) const noexcept { return !defined(); }
  /// Orders by address, for use as a key.
  bool operator<(const intrusive_ptr& other) const noexcept { return target_ < other.target_; }

 private:
  const intrusive_ptr_target* base() const noexcept { return target_; }
  void retain() noexcept {
    if (defined()) base()->add_owner();
  }

  T* target_ = Null::singleton();
};

/// Makes a `T` from `args`, and returns its first owner.
template <class T, class Null = detail::NullPointer<T>, class... Args>
intrusive_ptr<T, Null> make_intrusive(Args&&... args) {
  return intrusive_ptr<T, Null>::make(std::forward<Args>(args)...);
}

/// Converts to a pointer to a derived class, which the object must be.
template <class To, class From>
intrusive_ptr<To> static_intrusive_pointer_cast(intrusive_ptr<From> from) {
  return intrusive_ptr<To>::reclaim(static_cast<To*>(from.release()));
}

/// Converts to a pointer to a derived class; empty if the object is not one.
template <class To, class From>
intrusive_ptr<To> dynamic_intrusive_pointer_cast(const intrusive_ptr<From>& from) {
  return intrusive_ptr<To>::reclaim_copy(dynamic_cast<To*>(from.get()));
}

/// Watches an object without keeping it alive. Autograd uses these to break cycles.
template <class T, class Null = detail::NullPointer<T>>
class weak_intrusive_ptr {
 public:
  /// Watches nothing.
  weak_intrusive_ptr() noexcept = default;
  /// Watches the object of `owner`.
  explicit weak_intrusive_ptr(const intrusive_ptr<T, Null>& owner) noexcept : target_(owner.get()) {
    retain();
  }
  /// Watches the same object.
  weak_intrusive_ptr(const weak_intrusive_ptr& other) noexcept : target_(other.target_) {
    retain();
  }
  /// Takes over from `other`.
  weak_intrusive_ptr(weak_intrusive_ptr&& other) noexcept { swap(other); }

  ~weak_intrusive_ptr() {
    if (watching()) base()->drop_weak();
  }

  /// Watches what `other` watches.
  weak_intrusive_ptr& operator=(weak_intrusive_ptr other) noexcept {
    swap(other);
    return *this;
  }
  /// Watches the object of `owner`.
  weak_intrusive_ptr& operator=(const intrusive_ptr<T, Null>& owner) noexcept {
    weak_intrusive_ptr(owner).swap(*this);
    return *this;
  }

  /// A new owner of the object, or an empty pointer if its last owner has left.
  intrusive_ptr<T, Null> lock() const noexcept {
    if (!watching() || !base()->add_owner_if_alive()) return {};
    return intrusive_ptr<T, Null>::reclaim(target_);
  }

  /// How many handles own the object.
  uint32_t use_count() const noexcept { return watching() ? base()->owners() : 0; }
  /// How many weak pointers it has, plus one while it has owners.
  uint32_t weak_use_count() const noexcept { return watching() ? base()->weak_count() : 0; }
  /// Whether the last owner has left.
  bool expired() const noexcept { return use_count() == 0; }
  /// Stops watching.
  void reset() noexcept { weak_intrusive_ptr().swap(*this); }
  /// Exchanges objects with `other`.
  void swap(weak_intrusive_ptr& other) noexcept { std::swap(target_, other.target_); }

 private:
  bool watching() const noexcept { return target_ != Null::singleton(); }
  const intrusive_ptr_target* base() const noexcept { return target_; }
  void retain() noexcept {
    if (watching()) base()->add_weak();
  }

  T* target_ = Null::singleton();
};

/// Prints the address.
template <class T, class Null>
std::ostream& operator<<(std::ostream& out, const intrusive_ptr<T, Null>& pointer) {
  return out << static_cast<const void*>(pointer.get());
}

}  // namespace c10

/// Hashes by address.
template <class T, class Null>
struct std::hash<c10::intrusive_ptr<T, Null>> {
  /// The hash of the address.
  size_t operator()(const c10::intrusive_ptr<T, Null>& pointer) const noexcept {
    return std::hash<T*>()(pointer.get());
  }
};
