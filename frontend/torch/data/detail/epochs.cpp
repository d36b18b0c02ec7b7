#include <c10/trace/Recorder.h>
#include <c10/util/Exception.h>
#include <torch/data/detail/epochs.h>

namespace trace = c10::impl::trace;

namespace torch::data::detail {

struct Epochs::Ticket {
  ~Ticket() {
    const std::shared_ptr<Workers> alive = workers.lock();
    try {
      if (alive && is_current) alive->cancel();
    } catch (const c10::Error&) {  // NOLINT(bugprone-empty-catch)
      // A worker is stuck past the timeout. The next epoch waits for it again, and can throw.
    }
  }

  std::weak_ptr<Workers> workers;
  bool is_current = true;
};

Epochs::Epochs(const FullDataLoaderOptions& options)
    : workers_(std::make_shared<Workers>(options.workers, Workers::Product::Batches,
                                         options.enforce_ordering, options.timeout)) {}

Epochs::~Epochs() = default;

std::shared_ptr<Epochs::Ticket> Epochs::open() {
  if (const std::shared_ptr<Ticket> last = current_.lock()) {
    TORCH_CHECK(workers_->pending() == 0,
                "DataLoader: its workers are still serving an earlier iterator; finish or destroy "
                "that before calling begin() again");
    last->is_current = false;
  }
  workers_->cancel();
  loaded_here_ = 0;
  auto ticket = std::make_shared<Ticket>();
  ticket->workers = workers_;
  current_ = ticket;
  return ticket;
}

void Epochs::load_here(c10::function_ref<void()> load) {
  const int64_t number = loaded_here_++;
  const trace::Span span(
      [&] { return trace::Entry(trace::Layer::Data, "batch", "load batch").add("batch", number); });
  load();
}

void Epochs::check(const Ticket& ticket) {
  TORCH_CHECK(!ticket.workers.expired(), "DataLoader: an iterator has outlived its loader");
}

}  // namespace torch::data::detail
