// A solution to the lab "Write an intrusive_ptr".
#include "checks/intrusive_ptr.h"

// The base of whatever a Ptr can own.
struct Counted {
  virtual ~Counted() = default;
  std::atomic<int64_t> count = 0;
};

template <class T>
class Ptr {
 public:
  Ptr() = default;

  // Becomes one more owner of `target`, which may be null.
  static Ptr reclaim_copy(T* target) {
    // The caller keeps the object alive meanwhile, so this needs no ordering.
    if (target) target->count.fetch_add(1, std::memory_order_relaxed);
    return reclaim(target);
  }

  ~Ptr() {
    // One step lowers the count and reads it, so that only one thread can find itself the last.
    // The ordering lets that thread see what the others wrote to the object.
    if (target_ && target_->count.fetch_sub(1, std::memory_order_acq_rel) == 1) delete target_;
  }

  Ptr(const Ptr& other) : target_(reclaim_copy(other.target_).release()) {}
  Ptr(Ptr&& other) noexcept : target_(other.release()) {}

  // `other` is a copy or was moved into, so the new object has its owner before the old one, which
  // leaves with `other`, can die.
  Ptr& operator=(Ptr other) noexcept {
    std::swap(target_, other.target_);
    return *this;
  }

  // Becomes null without lowering the count. The caller now answers for that share.
  T* release() { return std::exchange(target_, nullptr); }

  // Takes over a share that release() gave out.
  static Ptr reclaim(T* target) { return Ptr(target); }

  T* get() const { return target_; }
  T* operator->() const { return target_; }
  int64_t use_count() const { return target_ ? static_cast<int64_t>(target_->count) : 0; }

 private:
  explicit Ptr(T* target) : target_(target) {}

  T* target_ = nullptr;
};

int main() { return lab::check_intrusive_ptr<Ptr, Counted>(); }
