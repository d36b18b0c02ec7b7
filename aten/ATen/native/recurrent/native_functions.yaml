# Recurrent layers, and packed sequences. ../README.md explains the fields.

- func: rnn_tanh.input(Tensor input, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional, bool batch_first) -> (Tensor, Tensor)
  doc: Runs Elman layers with `tanh` over sequences. Returns the outputs and the last states.
  tags: nondeterministic_seeded

- func: rnn_tanh.data(Tensor data, Tensor batch_sizes, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional) -> (Tensor, Tensor)
  doc: The same, over packed sequences.
  tags: nondeterministic_seeded

- func: rnn_tanh_cell(Tensor input, Tensor hx, Tensor w_ih, Tensor w_hh, Tensor? b_ih=None, Tensor? b_hh=None) -> Tensor
  doc: One step of one layer of `rnn_tanh`.

- func: rnn_relu.input(Tensor input, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional, bool batch_first) -> (Tensor, Tensor)
  doc: Runs Elman layers with `relu` over sequences. Returns the outputs and the last states.
  tags: nondeterministic_seeded

- func: rnn_relu.data(Tensor data, Tensor batch_sizes, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional) -> (Tensor, Tensor)
  doc: The same, over packed sequences.
  tags: nondeterministic_seeded

- func: rnn_relu_cell(Tensor input, Tensor hx, Tensor w_ih, Tensor w_hh, Tensor? b_ih=None, Tensor? b_hh=None) -> Tensor
  doc: One step of one layer of `rnn_relu`.

- func: gru.input(Tensor input, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional, bool batch_first) -> (Tensor, Tensor)
  doc: Runs gated recurrent units over sequences. Returns the outputs and the last states.
  tags: nondeterministic_seeded

- func: gru.data(Tensor data, Tensor batch_sizes, Tensor hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional) -> (Tensor, Tensor)
  doc: The same, over packed sequences.
  tags: nondeterministic_seeded

- func: gru_cell(Tensor input, Tensor hx, Tensor w_ih, Tensor w_hh, Tensor? b_ih=None, Tensor? b_hh=None) -> Tensor
  doc: One step of one layer of `gru`.

- func: lstm.input(Tensor input, Tensor[] hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional, bool batch_first) -> (Tensor, Tensor, Tensor)
  doc: Runs long short-term memory layers over sequences. Returns the outputs and the last states.
  tags: nondeterministic_seeded

- func: lstm.data(Tensor data, Tensor batch_sizes, Tensor[] hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, bool bidirectional) -> (Tensor, Tensor, Tensor)
  doc: The same, over packed sequences.
  tags: nondeterministic_seeded

- func: lstm_cell(Tensor input, Tensor[] hx, Tensor w_ih, Tensor w_hh, Tensor? b_ih=None, Tensor? b_hh=None) -> (Tensor, Tensor)
  doc: One step of one layer of `lstm`.

- func: _lstm_layer(Tensor driven, Tensor w_hh, Tensor hx, Tensor cx, bool reverse) -> (Tensor hidden, Tensor cells, Tensor gates)
  doc: >
    One layer of `lstm` through all its steps, given the input's share of the gates. It returns each
    step's states, and its gates after their activations. PyTorch has `mkldnn_rnn_layer` for this.
  module: nn
  structured: true
  dispatch:
    CPU: _lstm_layer_out

- func: _lstm_layer_backward(Tensor? grad_hidden, Tensor? grad_cells, Tensor w_hh, Tensor cx, Tensor cells, Tensor gates, bool reverse) -> (Tensor grad_driven, Tensor grad_hx, Tensor grad_cx)
  doc: The gradients of `_lstm_layer`, but for that of the weights.
  module: nn
  structured: true
  dispatch:
    CPU: _lstm_layer_backward_out

- func: _recurrence_with_cudnn(Tensor data, int[] batch_sizes, Tensor weights, Tensor hx, Tensor? cx, int kind, bool has_biases, bool bidirectional, bool keeps_reserve) -> (Tensor output, Tensor hy, Tensor cy, Tensor reserve)
  doc: >
    Any of these layers over packed sequences, as one call of cuDNN, with the parameters in one
    array. It also returns what backward needs. PyTorch's `_cudnn_rnn` has another schema.
  module: nn
  dispatch:
    CPU, CUDA: _recurrence_with_cudnn

- func: _recurrence_with_cudnn_backward(Tensor? grad_output, Tensor? grad_hy, Tensor? grad_cy, Tensor data, int[] batch_sizes, Tensor weights, Tensor hx, Tensor? cx, Tensor output, Tensor reserve, int kind, bool has_biases, bool bidirectional, bool[4] output_mask) -> (Tensor, Tensor, Tensor, Tensor)
  doc: The gradients of `_recurrence_with_cudnn`.
  module: nn
  dispatch:
    CPU, CUDA: _recurrence_with_cudnn_backward

- func: _pack_padded_sequence(Tensor input, Tensor lengths, bool batch_first) -> (Tensor, Tensor)
  doc: Drops the padding of sequences, longest first. Also returns how many reach each step.
  dispatch:
    CompositeExplicitAutograd: _pack_padded_sequence
  on_host: lengths

- func: _pack_padded_sequence_backward(Tensor grad, int[] input_size, Tensor batch_sizes, bool batch_first) -> Tensor
  doc: The gradient of `_pack_padded_sequence`.

- func: _pad_packed_sequence(Tensor data, Tensor batch_sizes, bool batch_first, Scalar padding_value, int total_length) -> (Tensor, Tensor)
  doc: Pads packed sequences again. Also returns their lengths.

- func: pad_sequence(Tensor[] sequences, bool batch_first=False, float padding_value=0.0, str padding_side="right") -> Tensor
  doc: Stacks sequences of different lengths, padding each to the longest.
  module: nn
