// The checks of the lab "Write an intrusive_ptr".
#pragma once

#include <atomic>
#include <thread>
#include <utility>

#include "steps.h"

namespace lab {

template <template <class> class Ptr, class Counted>
int check_intrusive_ptr() {
  static std::atomic<int> alive = 0;
  struct Link : Counted {
    Link() { ++alive; }
    ~Link() override { --alive; }
    Ptr<Link> next;
  };
  using Handle = Ptr<Link>;

  const auto make = [] { return Handle::reclaim_copy(new Link); };
  const auto expect_alive = [](int right, const char* when) {
    expect(alive == right, when, ", ", right, " objects should be alive, and ", alive.load(),
           " are");
  };
  const auto expect_count = [](const Handle& handle, int64_t right, const char* when) {
    expect(handle.use_count() == right, when, ", use_count() should be ", right, ", and is ",
           handle.use_count());
  };

  const auto one_owner = [&] {
    expect(sizeof(Handle) == sizeof(void*), "a Ptr should hold one pointer and nothing else");
    expect_count(Handle(), 0, "for a null Ptr");
    expect_count(make(), 1, "after reclaim_copy(new T)");
    expect_alive(0, "after the only owner has gone");
    expect_count(Handle::reclaim_copy(nullptr), 0, "after reclaim_copy(nullptr)");
  };
  const auto copies = [&] {
    const Handle a = make(), null;
    expect(Handle(a).get() == a.get(), "a copy should point to the same object");
    expect_count(Handle(a), 2, "while a copy lives");
    expect_count(a, 1, "after the copy has gone");
    expect_count(Handle(null), 0, "for a copy of a null Ptr");
  };
  const auto moves = [&] {
    Handle a = make();
    const Handle b(std::move(a));
    // NOLINTNEXTLINE(bugprone-use-after-move)
    expect(a.get() == nullptr, "a Ptr that was moved from should be null");
    expect_count(b, 1, "after a move");
  };
  const auto assigns = [&] {
    Handle a = make();
    const Handle b = make();
    a = b;
    expect_alive(1, "after a = b");
    expect_count(b, 2, "after a = b");
    a = make();
    expect_count(b, 1, "after a is given another object");
    const Handle& same = a;
    a = same;
    expect_alive(2, "after a = a");
    expect_count(a, 1, "after a = a");
  };
  const auto walks = [&] {
    Handle head = make();
    head->next = make();
    head->next->next = make();
    head = head->next;
    expect_alive(2, "after head = head->next in a list of three");
    head = std::move(head->next);
    expect_alive(1, "after head = std::move(head->next) in a list of two");
  };
  const auto raw = [&] {
    Handle a = make();
    Link* const pointer = a.release();
    expect(pointer != nullptr && a.get() == nullptr, "release() should hand the pointer over");
    expect_alive(1, "after release()");
    a = Handle::reclaim(pointer);
    expect_count(a, 1, "after release() and reclaim()");
    expect_count(Handle::reclaim_copy(pointer), 2, "with a second owner made from the raw pointer");
  };
  const auto threads = [&] {
    expect(!std::is_arithmetic_v<decltype(Counted::count)>,
           "two threads that change a plain number at once can lose one of the changes");
    const Handle shared = make();
    std::vector<std::thread> workers(4);
    for (std::thread& worker : workers) {
      worker = std::thread([&] {
        for (int i = 0; i < 100; ++i) std::vector<Handle>(1000, shared).clear();
      });
    }
    for (std::thread& worker : workers) worker.join();
    expect_count(shared, 1, "after the threads have dropped their copies");
  };
  return run_steps({{"the last owner deletes the object", one_owner},
                    {"a copy is another owner", copies},
                    {"a move leaves the count alone", moves},
                    {"assignment lets go of the old object", assigns},
                    {"the old object may own the new one", walks},
                    {"ownership survives a raw pointer", raw},
                    {"threads may share an object", threads},
                    {"nothing leaks", [&] { expect_alive(0, "at the end"); }}});
}

}  // namespace lab
