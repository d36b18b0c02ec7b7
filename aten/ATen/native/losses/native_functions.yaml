# Losses. ../README.md explains the fields.

# Against classes: ClassLosses.cpp and NllLoss.cpp

- func: cross_entropy_loss(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, int ignore_index=-100, float label_smoothing=0.0) -> Tensor
  doc: The cross entropy of the softmax of scores, against classes or their probabilities.
  module: nn

- func: nll_loss_nd(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, int ignore_index=-100) -> Tensor
  doc: >
    `nll_loss` for scores of any rank, with the classes in dimension 1.
  module: nn

- func: nll_loss(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, int ignore_index=-100) -> Tensor
  doc: The negative log-probability of each row's target class, weighted and reduced.
  module: nn
  out: nll_loss.out

- func: nll_loss_forward(Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index) -> (Tensor output, Tensor total_weight)
  doc: The kernel of `nll_loss`. It also returns the sum of the weights that counted.
  module: nn
  out: nll_loss_forward.output
  structured: NllPlan
  decomposition: true
  dispatch:
    CPU, CUDA: run_nll

- func: nll_loss_backward(Tensor grad_output, Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index, Tensor total_weight) -> Tensor
  doc: The gradient of `nll_loss`.
  module: nn
  out: nll_loss_backward.grad_input
  structured: NllPlan
  dispatch:
    CPU, CUDA: run_nll_backward

- func: nll_loss2d(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean, int ignore_index=-100) -> Tensor
  doc: >
    `nll_loss` for each pixel of scores with sizes [batch, classes, height, width].
  module: nn
  out: nll_loss2d.out

- func: nll_loss2d_forward(Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index) -> (Tensor output, Tensor total_weight)
  doc: The kernel of `nll_loss2d`. It also returns the sum of the weights that counted.
  module: nn
  out: nll_loss2d_forward.output
  structured: NllPlan
  dispatch:
    CPU, CUDA: run_nll

- func: nll_loss2d_backward(Tensor grad_output, Tensor self, Tensor target, Tensor? weight, int reduction, int ignore_index, Tensor total_weight) -> Tensor
  doc: The gradient of `nll_loss2d`.
  module: nn
  out: nll_loss2d_backward.grad_input
  structured: NllPlan
  dispatch:
    CPU, CUDA: run_nll_backward

# Element by element: ElementLosses.cpp

- func: mse_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor
  doc: The squared differences, reduced.
  module: nn
  out: mse_loss.out
  structured: ElementLossPlan
  decomposition: true
  dispatch:
    CPU, CUDA: run_element_loss

- func: mse_loss_backward(Tensor grad_output, Tensor self, Tensor target, int reduction) -> Tensor
  doc: The gradient of `mse_loss`.
  module: nn
  structured: ElementLossPlan
  dispatch:
    CPU, CUDA: run_element_loss

- func: smooth_l1_loss(Tensor self, Tensor target, int reduction=Mean, float beta=1.0) -> Tensor
  doc: The absolute differences, rounded to a parabola below `beta`, and reduced.
  module: nn
  out: smooth_l1_loss.out
  structured: ElementLossPlan
  dispatch:
    CPU, CUDA: run_element_loss

- func: smooth_l1_loss_backward(Tensor grad_output, Tensor self, Tensor target, int reduction, float beta) -> Tensor
  doc: The gradient of `smooth_l1_loss`.
  module: nn
  structured: ElementLossPlan
  dispatch:
    CPU, CUDA: run_element_loss

- func: huber_loss(Tensor self, Tensor target, int reduction=Mean, float delta=1.0) -> Tensor
  doc: Half the squared differences, going on as a line above `delta`, and reduced.
  module: nn
  out: huber_loss.out
  structured: ElementLossPlan
  dispatch:
    CPU, CUDA: run_element_loss

- func: huber_loss_backward(Tensor grad_output, Tensor self, Tensor target, int reduction, float delta) -> Tensor
  doc: The gradient of `huber_loss`.
  module: nn
  structured: ElementLossPlan
  dispatch:
    CPU, CUDA: run_element_loss

- func: binary_cross_entropy(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean) -> Tensor
  doc: The cross entropy of probabilities. A logarithm counts as at least -100.
  module: nn
  out: binary_cross_entropy.out
  structured: ElementLossPlan
  dispatch:
    CPU, CUDA: run_element_loss

- func: binary_cross_entropy_backward(Tensor grad_output, Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean) -> Tensor
  doc: The gradient of `binary_cross_entropy`.
  module: nn
  structured: ElementLossPlan
  dispatch:
    CPU, CUDA: run_element_loss

- func: binary_cross_entropy_with_logits(Tensor self, Tensor target, Tensor? weight=None, Tensor? pos_weight=None, int reduction=Mean) -> Tensor
  doc: >
    `binary_cross_entropy` of the sigmoid of `self`, with no overflow or rounding on the way.
  structured: ElementLossPlan
  dispatch:
    CPU, CUDA: run_element_loss

- func: soft_margin_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor
  doc: The logistic loss for targets of 1 and -1.
  module: nn
  out: soft_margin_loss.out
  structured: ElementLossPlan
  dispatch:
    CPU, CUDA: run_element_loss

- func: soft_margin_loss_backward(Tensor grad_output, Tensor self, Tensor target, int reduction) -> Tensor
  doc: The gradient of `soft_margin_loss`.
  module: nn
  structured: ElementLossPlan
  dispatch:
    CPU, CUDA: run_element_loss

# With a margin between classes: MultiMarginLosses.cpp

- func: multi_margin_loss(Tensor self, Tensor target, Scalar p=1, Scalar margin=1, Tensor? weight=None, int reduction=Mean) -> Tensor
  doc: By how much each row's right class fails to lead each other by `margin`, to the power `p`.
  module: nn
  out: multi_margin_loss.out
  structured: MultiMarginPlan
  dispatch:
    CPU, CUDA: run_multi_margin

- func: multi_margin_loss_backward(Tensor grad_output, Tensor self, Tensor target, Scalar p, Scalar margin, Tensor? weight=None, int reduction=Mean) -> Tensor
  doc: The gradient of `multi_margin_loss`.
  module: nn
  structured: MultiMarginPlan
  dispatch:
    CPU, CUDA: run_multi_margin

- func: multilabel_margin_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor
  doc: By how much each listed class fails to lead each unlisted one by 1. A -1 ends a row's list.
  module: nn
  out: multilabel_margin_loss.out

- func: multilabel_margin_loss_forward(Tensor self, Tensor target, int reduction) -> (Tensor output, Tensor is_target)
  doc: The kernel of `multilabel_margin_loss`. It also returns a 1 for each class that is listed.
  module: nn
  structured: MultiMarginPlan
  dispatch:
    CPU, CUDA: run_multi_margin

- func: multilabel_margin_loss_backward(Tensor grad_output, Tensor self, Tensor target, int reduction, Tensor is_target) -> Tensor
  doc: The gradient of `multilabel_margin_loss`.
  module: nn
  structured: MultiMarginPlan
  dispatch:
    CPU, CUDA: run_multi_margin

# Against sequences: CtcLoss.cpp

- func: ctc_loss.IntList(Tensor log_probs, Tensor targets, int[] input_lengths, int[] target_lengths, int blank=0, int reduction=Mean, bool zero_infinity=False) -> Tensor
  doc: >
    Minus the log-probability of all the paths that spell a target once repeats and blanks are
    dropped.

- func: ctc_loss.Tensor(Tensor log_probs, Tensor targets, Tensor input_lengths, Tensor target_lengths, int blank=0, int reduction=Mean, bool zero_infinity=False) -> Tensor
  doc: The same with lengths that are tensors.

- func: _ctc_loss(Tensor log_probs, Tensor targets, int[] input_lengths, int[] target_lengths, int blank=0, bool zero_infinity=False) -> (Tensor, Tensor)
  doc: The kernel of `ctc_loss`. It returns each example's loss, and the logarithms of alpha.
  on_host: targets
  structured: true
  dispatch:
    CPU, CUDA: ctc_loss_out
  tags: dynamic_output_shape

- func: _ctc_loss_backward(Tensor grad, Tensor log_probs, Tensor targets, int[] input_lengths, int[] target_lengths, Tensor neg_log_likelihood, Tensor log_alpha, int blank, bool zero_infinity=False) -> Tensor
  doc: The gradient of `ctc_loss`.
  on_host: targets
  structured: true
  dispatch:
    CPU, CUDA: ctc_loss_backward_out

# With no kernel: ComposedLosses.cpp

- func: l1_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor
  doc: The absolute differences, reduced.
  module: nn

- func: kl_div(Tensor self, Tensor target, int reduction=Mean, *, bool log_target=False) -> Tensor
  doc: The Kullback-Leibler divergence from log-probabilities `self` to `target`.

- func: margin_ranking_loss(Tensor input1, Tensor input2, Tensor target, float margin=0.0, int reduction=Mean) -> Tensor
  doc: By how much `input1` fails to lead `input2` by `margin`; the reverse where `target` is -1.

- func: hinge_embedding_loss(Tensor self, Tensor target, float margin=1.0, int reduction=Mean) -> Tensor
  doc: The distance `self` where `target` is 1, and its shortfall from `margin` where that is -1.

- func: cosine_embedding_loss(Tensor input1, Tensor input2, Tensor target, float margin=0.0, int reduction=Mean) -> Tensor
  doc: One less the cosine where `target` is 1, and its excess over `margin` where that is -1.

- func: triplet_margin_loss(Tensor anchor, Tensor positive, Tensor negative, float margin=1.0, float p=2, float eps=1e-06, bool swap=False, int reduction=Mean) -> Tensor
  doc: By how much `negative` fails to be `margin` further from `anchor` than `positive` is.

- func: poisson_nll_loss(Tensor input, Tensor target, bool log_input, bool full, float eps, int reduction) -> Tensor
  doc: Minus the log-likelihood of counts, given their rates. `full` adds Stirling's constant term.
