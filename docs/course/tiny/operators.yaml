# Every operator of the course. Its kernel is the function of the same name in `native`.
- func: add(Tensor self, Tensor other) -> Tensor
  dispatch: [CPU]
  tags: [pointwise]
- func: sub(Tensor self, Tensor other) -> Tensor
  dispatch: [CPU]
  tags: [pointwise]
- func: mul(Tensor self, Tensor other) -> Tensor
  dispatch: [CPU]
  tags: [pointwise]
- func: div(Tensor self, Tensor other) -> Tensor
  dispatch: [CPU]
  tags: [pointwise]
- func: neg(Tensor self) -> Tensor
  dispatch: [CPU]
  tags: [pointwise]
- func: exp(Tensor self) -> Tensor
  dispatch: [CPU]
  tags: [pointwise]
- func: log(Tensor self) -> Tensor
  dispatch: [CPU]
  tags: [pointwise]
- func: relu(Tensor self) -> Tensor
  dispatch: [CPU]
  tags: [pointwise]
- func: step(Tensor self) -> Tensor
  dispatch: [CPU]
  tags: [pointwise]

# A reduction keeps its dimension, with size 1.
- func: sum(Tensor self, int dim) -> Tensor
  dispatch: [CPU]
- func: amax(Tensor self, int dim) -> Tensor
  dispatch: [CPU]
- func: matmul(Tensor self, Tensor other) -> Tensor
  dispatch: [CPU]

# One kernel serves a view on every device.
- func: detach(Tensor self) -> Tensor
  dispatch: [CPU, CUDA]
# [views]
- func: transpose(Tensor self, int first, int second) -> Tensor
  dispatch: [CPU, CUDA]
- func: expand(Tensor self, int[] sizes) -> Tensor
  dispatch: [CPU, CUDA]
# [views]
- func: reshape(Tensor self, int[] sizes) -> Tensor
  dispatch: [CPU, CUDA]
