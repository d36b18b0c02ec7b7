#include <checks/Check.h>
#include <tiny/Storage.h>

namespace tiny {
namespace {

struct Thing : Counted {};
struct Link : Counted {
  Ref<Link> next;
};

void owning() {
  Thing* thing = new Thing;
  {
    const Ref<Thing> first(thing);
    expect("whether get() is the object", first.get() == thing, true, "Keep the pointer.");
    expect("the owners of a new object", thing->owners, 1, "The count starts at 0: add one.");
    {
      const Ref<Thing> second(thing);
      expect("the owners after a second Ref is made from the raw pointer", thing->owners, 2,
             "Add one to the count. It may not be 0 when you come.");
    }
    expect("the objects alive while one owner is left", Counted::alive, 1,
           "Delete only when the count has fallen to 0.");
    expect("the owners after one of two has left", thing->owners, 1,
           "The destructor takes one off.");
  }
  expect("the objects alive after the last owner has left", Counted::alive, 0,
         "Lower the count first, and then compare it with 0.");
  const Ref<Thing> null(nullptr);
}

void copying() {
  const Ref<Thing> first(new Thing), null;
  const Ref<Thing> second(first), another_null(null);
  expect("whether the copy has the same object", second.get() == first.get(), true,
         "A copy of a Ref copies the pointer, and never the object.");
  expect("the owners after a copy", first->owners, 2, "The copy is one more owner.");
}

void moving() {
  Ref<Thing> first(new Thing);
  Thing* thing = first.get();
  const Ref<Thing> second(std::move(first));
  expect("whether the new Ref has the object", second.get() == thing, true, "Take its pointer.");
  expect("whether the old Ref is null", first.get() == nullptr, true,
         "Its destructor will still run, and would give up the ownership that it handed over.");
  expect("the owners after a move", thing->owners, 1, "One owner came and one went.");
}

void assigning() {
  Ref<Thing> a(new Thing);
  {
    const Ref<Thing> b(new Thing);
    a = b;
    expect("whether a has b's object after a = b", a.get() == b.get(), true, "Take its pointer.");
    expect("the objects alive after a = b", Counted::alive, 1,
           "a was its old object's last owner.");
    expect("the owners of b's object after a = b", b->owners, 2, "a is one more owner.");
  }
  const char* order = "Become an owner of the new object before you let go of the old one.";
  const Ref<Thing>& same = a;
  std::cout << "(a = a) " << std::flush;
  a = same;
  expect("the objects alive after a = a", Counted::alive, 1, order);
  a = Ref<Thing>();
  expect("the objects alive after a = null", Counted::alive, 0, "a was the last owner.");

  Ref<Link> head(new Link);
  head->next = Ref(new Link);
  std::cout << "(a = a->next) " << std::flush;
  head = head->next;
  expect("the links alive after head = head->next", Counted::alive, 1, order);
}

struct Spy : HeapAllocator {
  void* allocate(size_t bytes) override {
    asked = bytes;
    return given = is_full ? nullptr : HeapAllocator::allocate(bytes);
  }
  void free(void* address) override {
    HeapAllocator::free(address);
    given = nullptr;
  }
  size_t asked = 0;
  void* given = nullptr;
  bool is_full = false;
};

void storage() {
  Spy first, second;
  allocator_for(Device::CUDA) = &first;
  {
    const Ref<Storage> six(new Storage(6, Device::CUDA));
    expect("the bytes that the device's allocator was asked for, for 6 floats", first.asked, 24,
           first.asked == 0 ? "Ask allocator_for(device)." : "It counts bytes, not elements.");
    expect("whether `data` is what it gave", six->data == first.given, true, "Keep it in `data`.");
    allocator_for(Device::CUDA) = &second;
  }
  expect("whether the memory went back to where it came from", first.given == nullptr, true,
         "allocator_for() may have changed since. Remember the allocator in the constructor.");
  second.is_full = true;
  expect_error(
      "a storage for which there is no room", [] { Storage(6, Device::CUDA); },
      "allocate() gave nullptr. Say so now, and not by a crash later.");
}

}  // namespace
}  // namespace tiny

int main() {
  using namespace tiny;
  return run_tasks({{"owning", owning},
                    {"copying", copying},
                    {"moving", moving},
                    {"assigning", assigning},
                    {"a storage", storage}});
}
