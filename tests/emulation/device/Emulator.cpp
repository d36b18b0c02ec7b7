// The threads of a block, as fibers. A fiber runs thread after thread, and another is needed only
// when one of them waits, so a kernel with no barrier costs no switch of stacks.
#include <c10/util/Exception.h>
#include <tests/emulation/device/Emulator.h>
#include <ucontext.h>

#include <deque>
#include <memory>

namespace emulation {
namespace {

constexpr unsigned kLanes = 32;
constexpr unsigned kMostThreads = 1024;
constexpr size_t kStackBytes = size_t{128} << 10;

struct Fiber {
  ucontext_t context;
  std::unique_ptr<char[]> stack;
};

// A place where some threads wait for each other.
struct Gate {
  std::vector<Fiber*> waiting;
  unsigned openings = 0;
};

struct Warp {
  Gate gate;
  uint64_t bits[2][kLanes];  // A lane may offer its next while another has yet to take its last.
};

class Scheduler {
 public:
  static Scheduler& get() {
    static Scheduler instance;
    return instance;
  }

  void run_block(unsigned threads, bool backwards, const c10::function_ref<void()>& body) {
    body_ = &body;
    threads_ = threads;
    backwards_ = backwards;
    started_ = finished_ = 0;
    pass_on();
    const unsigned stuck = threads - finished_;
    if (stuck > 0) forget_fibers();
    TORCH_CHECK(stuck == 0, stuck, " threads of block ", blockIdx.x,
                " wait at a barrier or shuffle that the others never reach");
  }

  void barrier() { wait(barrier_, threads_); }

  uint64_t exchange(uint64_t bits, unsigned lane) {
    Warp& warp = warps_[threadIdx.x / kLanes];
    uint64_t* offers = warp.bits[warp.gate.openings % 2];
    offers[threadIdx.x % kLanes] = bits;
    wait(warp.gate, kLanes);
    return offers[lane];
  }

 private:
  // [wait]
  void wait(Gate& gate, unsigned expected) {
    if (gate.waiting.size() + 1 == expected) {  // The last to arrive frees the others.
      ready_.insert(ready_.end(), gate.waiting.begin(), gate.waiting.end());
      gate.waiting.clear();
      ++gate.openings;
      return;
    }
    const Coordinate own = threadIdx;
    gate.waiting.push_back(running_);
    pass_on();
    threadIdx = own;
  }
  // [wait]

  // Threads that can go on come before new ones, so one warp gets as far ahead as it may.
  void pass_on() {
    Fiber* next = &host_;
    if (!ready_.empty()) {
      next = ready_.front();
      ready_.pop_front();
    } else if (started_ < threads_) {
      if (idle_.empty()) add_fiber();
      next = idle_.back();
      idle_.pop_back();
    }
    swapcontext(&std::exchange(running_, next)->context, &next->context);
  }

  static void work() {
    for (Scheduler& self = get();; self.pass_on()) {
      while (self.started_ < self.threads_) {
        const unsigned turn = self.started_++;
        threadIdx.x = self.backwards_ ? self.threads_ - 1 - turn : turn;
        (*self.body_)();
        ++self.finished_;
      }
      self.idle_.push_back(self.running_);
    }
  }

  void add_fiber() {
    Fiber& fiber = fibers_.emplace_back();
    fiber.stack = std::make_unique_for_overwrite<char[]>(kStackBytes);
    getcontext(&fiber.context);
    fiber.context.uc_stack.ss_sp = fiber.stack.get();
    fiber.context.uc_stack.ss_size = kStackBytes;
    makecontext(&fiber.context, work, 0);
    idle_.push_back(&fiber);
  }

  void forget_fibers() {
    barrier_.waiting.clear();
    for (Warp& warp : warps_) warp.gate.waiting.clear();
    idle_.clear();
    fibers_.clear();
  }

  const c10::function_ref<void()>* body_ = nullptr;
  unsigned threads_ = 0;
  unsigned started_ = 0;
  unsigned finished_ = 0;
  bool backwards_ = false;
  Gate barrier_;
  Warp warps_[kMostThreads / kLanes] = {};
  Fiber host_{};
  Fiber* running_ = &host_;
  std::deque<Fiber> fibers_;
  std::deque<Fiber*> ready_;
  std::vector<Fiber*> idle_;
};

}  // namespace

void run_grid(unsigned blocks, unsigned threads, c10::function_ref<void()> thread) {
  TORCH_CHECK(blocks > 0 && blocks <= INT32_MAX && threads > 0 && threads <= kMostThreads,
              "CUDA would refuse ", blocks, " blocks of ", threads, " threads");
  if (!launches.empty() && launches.back().blocks == 0) launches.back().blocks = blocks;
  static bool backwards = false;
  gridDim.x = blocks;
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
    backwards = !backwards;
    Scheduler::get().run_block(threads, backwards, thread);
  }
}

uint64_t exchange(uint64_t bits, unsigned lane) { return Scheduler::get().exchange(bits, lane); }

}  // namespace emulation

void __syncthreads() { emulation::Scheduler::get().barrier(); }
