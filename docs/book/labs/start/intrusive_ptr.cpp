// Lab: write an intrusive_ptr. The text is docs/book/labs/intrusive_ptr.md.
#include "checks/intrusive_ptr.h"

// The base of whatever a Ptr can own.
struct Counted {
  virtual ~Counted() = default;
  int64_t count = 0;  // TODO, step 7.
};

template <class T>
class Ptr {
 public:
  Ptr() = default;

  // Becomes one more owner of `target`, which may be null.
  static Ptr reclaim_copy(T* target) {
    return {};  // TODO, step 1.
  }

  ~Ptr() {
    // TODO, step 1.
  }

  Ptr(const Ptr& other) {
    // TODO, step 2.
  }

  Ptr(Ptr&& other) noexcept {
    // TODO, step 3.
  }

  Ptr& operator=(const Ptr& other) {
    return *this;  // TODO, steps 4 and 5.
  }

  Ptr& operator=(Ptr&& other) noexcept {
    return *this;  // TODO, steps 4 and 5.
  }

  // Becomes null without lowering the count. The caller now answers for that share.
  T* release() {
    return nullptr;  // TODO, step 6.
  }

  // Takes over a share that release() gave out.
  static Ptr reclaim(T* target) {
    return {};  // TODO, step 6.
  }

  T* get() const { return target_; }
  T* operator->() const { return target_; }
  int64_t use_count() const { return target_ ? static_cast<int64_t>(target_->count) : 0; }

 private:
  T* target_ = nullptr;
};

int main() { return lab::check_intrusive_ptr<Ptr, Counted>(); }
