// Proximal policy optimisation of a recurrent actor and a critic that balance a pole.
// An ordinary libtorch program: it builds unchanged against either library.

#include <torch/script.h>
#include <torch/torch.h>

#include <array>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <memory>
#include <tuple>
#include <vector>

using namespace torch::indexing;
using torch::Tensor;

namespace {

constexpr int64_t kWorlds = 6;
constexpr int64_t kSteps = 16;
constexpr int64_t kHidden = 12;

// Several poles at once, each a row of angle and angular speed.
class Poles {
 public:
  Tensor observe() {
    return torch::from_blob(state_.data(), {kWorlds, 2}, torch::kFloat32).clone();
  }

  std::tuple<Tensor, Tensor> step(const Tensor& push, const Tensor& strength) {
    TORCH_CHECK(push.dim() == 1 && push.scalar_type() == at::kLong, "bad actions: ", push.sizes());
    const auto pushes = push.accessor<int64_t, 1>();
    std::vector<float> rewards;
    auto done = torch::zeros({kWorlds}, torch::dtype(torch::kBool));
    for (int64_t i = 0; i < pushes.size(0); ++i) {
      float& angle = state_[2 * i];
      float& speed = state_[2 * i + 1];
      speed += 0.1F * (3 * std::sin(angle) + (pushes[i] - 1) * (1 + strength[i].item().toFloat()));
      angle += 0.1F * speed;
      rewards.push_back(1 - angle * angle);
      if (std::abs(angle) > 0.3F) {
        done[i] = true;
        angle = speed = 0;
      }
    }
    return std::make_tuple(torch::tensor(rewards), done);
  }

 private:
  std::array<float, 2 * kWorlds> state_{};
};

struct Agent : torch::nn::Module {
  Agent()
      : torch::nn::Module("Agent"),
        body(torch::nn::LinearOptions(2, kHidden).bias(true)),
        memory(torch::nn::GRUCellOptions(kHidden, kHidden)),
        actor(kHidden, 4),
        critic(torch::nn::Linear(kHidden, kHidden), torch::nn::Tanh(),
               torch::nn::Linear(kHidden, 1)) {
    register_module("body", body);
    register_module("memory", memory);
    register_module("actor", actor);
    register_module("critic", critic);
    log_std = register_parameter("log_std", torch::full({1}, -1.0));
    for (const auto& module : modules(/*include_self=*/false)) {
      if (auto* linear = module->as<torch::nn::Linear>()) {
        torch::nn::init::orthogonal_(linear->weight, std::sqrt(2.0));
        linear->bias.data().fill_(0);
      }
    }
  }

  // Log-probabilities of the pushes, the mean strength, the value and the next memory.
  std::tuple<Tensor, Tensor, Tensor, Tensor> forward(const Tensor& x, const Tensor& hidden) {
    const auto h = memory(torch::tanh(body(x)), hidden);
    const auto parts = actor(h).split_with_sizes({3, 1}, -1);
    return {parts[0] - parts[0].logsumexp(-1, true), parts[1].squeeze(-1).tanh(),
            critic->forward(h).squeeze(-1), h};
  }

  Tensor log_prob(const Tensor& logits, const Tensor& mean, const Tensor& push, const Tensor& x) {
    const auto normal =
        -(x - mean).pow(2) / (2 * (2 * log_std).exp()) - log_std - std::log(std::sqrt(2 * M_PI));
    return logits.gather(-1, push.unsqueeze(-1)).squeeze(-1) + normal;
  }

  torch::nn::Linear body;
  torch::nn::GRUCell memory;
  torch::nn::Linear actor;
  torch::nn::Sequential critic;
  Tensor log_std;
};

class LinearDecay : public torch::optim::LRScheduler {
 public:
  using LRScheduler::LRScheduler;

 private:
  std::vector<double> get_lrs() override {
    auto rates = get_current_lrs();
    for (double& rate : rates) rate *= 1 - 0.05 * step_count_;
    return rates;
  }
};

void follow(Agent& target, const Agent& source, double tau) {
  const torch::AutoGradMode no_grad(false);
  auto ours = target.named_parameters(true);
  for (const auto& item : source.named_parameters()) {
    Tensor* found = ours.find(item.key());
    TORCH_INTERNAL_ASSERT(found != nullptr);
    found->data().copy_(tau * item.value().data() + (1.0 - tau) * found->data());
  }
}

}  // namespace

int main() try {
  torch::manual_seed(7);
  if (torch::cuda::is_available()) torch::cuda::manual_seed_all(7);
  at::set_num_threads(1);
  at::set_num_interop_threads(1);
  at::globalContext().setDeterministicCuDNN(true);
  at::globalContext().setBenchmarkCuDNN(false);
  std::cout << std::fixed << std::setprecision(4);

  const auto agent = std::make_shared<Agent>();
  Agent average;
  follow(average, *agent, 1);
  std::cout << *agent << '\n';

  std::vector<torch::optim::OptimizerParamGroup> groups;
  groups.emplace_back(agent->critic->parameters(),
                      std::make_unique<torch::optim::RMSpropOptions>(
                          torch::optim::RMSpropOptions(3e-3).alpha(0.9).eps(1e-4)));
  groups.emplace_back(
      std::vector<Tensor>{agent->body->weight, agent->actor->weight, agent->log_std});
  std::unique_ptr<torch::optim::Optimizer> optimizer = std::make_unique<torch::optim::RMSprop>(
      groups, torch::optim::RMSpropOptions(1e-3).eps(1e-4).momentum(0.5));
  optimizer->add_param_group(torch::optim::OptimizerParamGroup(agent->memory->parameters()));
  LinearDecay decay(*optimizer);

  Poles poles;
  const auto options = torch::TensorOptions().dtype(torch::kFloat).device(torch::kCPU);
  auto hidden = torch::zeros({kWorlds, kHidden}, options.requires_grad(false));
  for (int update = 0; update < 3; ++update) {
    auto states = torch::empty({kSteps, kWorlds, 2}, options);
    auto values = states.new_zeros({kSteps + 1, kWorlds});
    auto rewards = torch::zeros_like(values.slice(0, 0, -1));
    auto alive = torch::ones_like(rewards);
    std::vector<Tensor> pushes, strengths, old_log_probs, memories;
    for (const auto t : c10::irange(kSteps)) {
      const torch::NoGradGuard no_grad;
      states[t] = poles.observe();
      memories.push_back(hidden);
      Tensor logits, mean, value, reward, done;
      std::tie(logits, mean, value, hidden) = agent->forward(states[t], hidden);
      pushes.push_back(logits.exp().multinomial(1, true).view(-1));
      strengths.push_back(at::normal(mean, agent->log_std.exp().expand_as(mean)));
      old_log_probs.push_back(agent->log_prob(logits, mean, pushes.back(), strengths.back()));
      std::tie(reward, done) = poles.step(pushes.back(), strengths.back());
      values[t].copy_(value);
      rewards.index_put_({t, Slice()}, reward);
      alive.index_put_({t, done}, 0);
      hidden = hidden.masked_fill(done.index({Ellipsis, None}), 0);
    }
    values[-1] = std::get<2>(agent->forward(poles.observe(), hidden)).detach();

    auto advantages = torch::zeros_like(rewards);
    auto running = torch::zeros(kWorlds);
    for (int64_t t = kSteps - 1; t >= 0; --t) {
      const auto surprise = rewards[t] + 0.99 * values[t + 1] * alive[t] - values[t];
      running = torch::addcmul(surprise, alive[t], running, 0.99 * 0.95);
      advantages[t] = running;
    }
    const auto returns = (advantages + values.narrow(0, 0, kSteps)).flatten();
    const auto [spread, centre] = torch::std_mean(advantages);
    advantages = ((advantages - centre) / (spread + 1e-8)).reshape(-1);

    const auto all_pushes = torch::cat(pushes);
    for (const auto& batch : torch::randperm(kSteps * kWorlds, torch::kLong).chunk(3)) {
      const auto [logits, mean, value, next] = agent->forward(
          states.flatten(0, 1).index_select(0, batch), torch::vstack(memories).index({batch}));
      const auto log_prob = agent->log_prob(logits, mean, all_pushes.index({batch}),
                                            torch::hstack(strengths).take(batch));
      const auto ratio = (log_prob - torch::stack(old_log_probs).view({-1}).index({batch})).exp();
      const auto gain = advantages.index({batch});
      const auto policy_loss = -torch::min(ratio * gain, ratio.clamp(0.8, 1.2) * gain).mean();
      const auto value_loss = torch::nn::functional::smooth_l1_loss(value, returns.index({batch}));
      const auto entropy = torch::special::entr(logits.exp()).sum(-1).mean();
      agent->zero_grad();
      (policy_loss + 0.5 * value_loss - 0.01 * entropy).backward();
      torch::nn::utils::clip_grad_value_(agent->parameters(), 0.5);
      const double norm = torch::nn::utils::clip_grad_norm_(agent->parameters(), 0.5);
      optimizer->step();
      std::cout << "policy " << policy_loss.item<float>() << " value " << value_loss.item<float>()
                << " entropy " << entropy.item<float>() << " norm " << norm << '\n';
    }
    decay.step();
    follow(average, *agent, 0.25);

    const auto counts = torch::bincount(all_pushes, {}, 3);
    std::cout << "update " << update << " falls " << alive.eq(0).count_nonzero().item<int>()
              << " pushes " << c10::IntArrayRef(counts.data_ptr<int64_t>(), 3) << " median return "
              << returns.median().item<float>() << " upper decile "
              << torch::quantile(returns, 0.9).item<float>() << '\n';
  }

  const auto lag = torch::nn::utils::parameters_to_vector(agent->parameters()) -
                   torch::nn::utils::parameters_to_vector(average.parameters());
  std::cout << "lag " << lag.norm().item<double>() << '\n';
  const auto& state = static_cast<torch::optim::RMSpropParamState&>(
      *optimizer->state().at(agent->log_std.unsafeGetTensorImpl()));
  std::cout << "steps " << state.step() << " square " << state.square_avg().item<float>() << '\n';
} catch (const c10::Error& error) {
  std::cerr << error.what_without_backtrace() << '\n' << error.msg() << '\n';
  return 1;
}
