#include <checks/Values.h>
#include <tiny/Train.h>

namespace tiny {
namespace {

// The second hidden unit is below 0 for the first image, and no unit is near 0.
Tensors example() {
  return {tensor({2, 2}, {1, -1, 0.5, 1}),       tensor({2}, {0.5, -0.5}),
          tensor({2, 3}, {1, 0, -1, 0.5, 1, 0}), tensor({3}, {0, -1, 1}),
          tensor({2, 2}, {1, 0, 0, 2}),          tensor({2, 3}, {0, 1, 0, 0, 0, 1})};
}

void model() {
  const Tensors x = example();
  expect_values("the logits", logits(x, x[4]), {2, 3}, {1.5, -1, -0.5, 2.25, 0.5, -0.5},
                "relu comes after the first bias, and not after the second.");
}

Tensor both_first() { return tensor({2, 2}, {1, 0, 1, 0}); }

float only_element(const Tensor& loss) {
  expect("the number of elements in the loss", loss.numel(), 1, "Sum over the batch too.");
  return values_of(loss)[0];
}

void loss() {
  // The probabilities of the right class are 1/2 and 1/4.
  const float got =
      only_element(cross_entropy(tensor({2, 2}, {0, 0, 0, std::log(3.0F)}), both_first()));
  const float expected = (std::log(2.0F) + std::log(4.0F)) / 2;
  if (std::abs(got - expected) < 1e-4F) return;
  fail("the loss for probabilities of 1/2 and 1/4", str(expected), str(got),
       std::abs(got - 2 * expected) < 1e-4F ? "That is the sum. Divide by the size of the batch."
       : std::abs(got + expected) < 1e-4F   ? "The sign is wrong: a loss is -log(probability)."
                                            : "Classes are dimension 1, and the batch is 0.");
}

void stability() {
  const float got = only_element(cross_entropy(tensor({2, 2}, {500, 0, -900, -700}), both_first()));
  if (std::abs(got - 100) < 1e-2F) return;
  fail("the loss for scores [[500, 0], [-900, -700]]", "100", str(got),
       "exp(500) is too large for a float. Subtract each row's amax first, and never take the log "
       "of a probability, which may have rounded to 0.");
}

void descent() {
  const Tensors x = example(), got = train_step(x), untouched = example();
  expect("the number of results", got.size(), 5, "Return the four new weights, and then the loss.");
  const auto current_loss = [&] { return only_element(cross_entropy(logits(x, x[4]), x[5])); };
  for (size_t i = 0; i < 4; ++i) {
    const std::string name = std::array{"w1", "b1", "w2", "b2"}[i];
    expect_values("the old " + name, x[i], x[i].sizes(), values_of(untouched[i]),
                  "Overwrite no input. The fusing pass sees only calls that make new tensors.");
    std::vector<float> expected = slopes(current_loss, x[i]);
    for (size_t j = 0; j < expected.size(); ++j) {
      expected[j] = x[i].data()[j] - kLearningRate * expected[j];
    }
    expect_values("the new " + name, got[i], x[i].sizes(), expected,
                  "It is the weight less kLearningRate times its gradient.", 1e-3F);
    expect("whether the new " + name + " has a node", node_of(got[i]) != nullptr, false,
           "The update is no part of the model. Do it while a NoGrad lives.");
  }
  expect_values("the loss", reshape(detach(got[4]), {}), {}, {current_loss()},
                "It is the loss before the update.");
}

}  // namespace
}  // namespace tiny

int main() {
  using namespace tiny;
  return run_tasks({{"the model", model},
                    {"cross-entropy", loss},
                    {"large scores", stability},
                    {"one step of descent", descent}});
}
