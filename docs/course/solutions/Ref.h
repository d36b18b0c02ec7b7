// A counted pointer: it deletes its object when the last Ref to that object goes away.
#pragma once

#include <tiny/Support.h>

namespace tiny {

// T derives from Counted. A Ref may be null, so every member must allow for that.
template <class T>
class Ref {
 public:
  Ref() = default;

  // Task 1. Become an owner of `object`, which may have other owners already.
  explicit Ref(T* object) {
    // BEGIN SOLUTION
    object_ = object;
    if (object_ != nullptr) ++object_->owners;
    // END SOLUTION
  }

  // Task 1. Stop being an owner. The last one to leave deletes the object.
  ~Ref() {
    // BEGIN SOLUTION
    if (object_ != nullptr && --object_->owners == 0) delete object_;
    // END SOLUTION
  }

  // Task 2. Share the object of `other`.
  Ref(const Ref& other) {
    // BEGIN SOLUTION
    object_ = other.object_;
    if (object_ != nullptr) ++object_->owners;
    // END SOLUTION
  }

  // Task 3. Take the place of `other`, which becomes null. The count does not change.
  Ref(Ref&& other) noexcept {
    // BEGIN SOLUTION
    object_ = std::exchange(other.object_, nullptr);
    // END SOLUTION
  }

  // Task 4. Leave the old object and share the new one. Mind `a = a`, and `a = a->next`.
  Ref& operator=(const Ref& other) {
    // BEGIN SOLUTION
    // The copy owns the new object before its destructor lets go of the old.
    Ref copy(other);
    std::swap(object_, copy.object_);
    return *this;
    // END SOLUTION
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }

 private:
  T* object_ = nullptr;
};

}  // namespace tiny
