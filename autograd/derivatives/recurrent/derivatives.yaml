# The derivatives of ATen/native/recurrent. ../README.md explains the fields.

- linear: _pack_padded_sequence

# The layers are composites, and need no entry. Packing picks rows, so its gradient puts them back,
# with zeros for the padding.
- name: _pack_padded_sequence
  outputs: result0
  input: _pack_padded_sequence_backward(grad, input.sizes(), result1, batch_first)

# Back through time, for the gradient gA of each step's gates before their activations. The weights
# multiplied the hidden state before each step, so gW = Σ gAᵀ h is one product over all the steps.
- name: _lstm_layer
  outputs: hidden, cells, gates
  driven, w_hh, hx, cx: >
    lstm_layer_gradients(grads, w_hh, hx, cx, hidden, cells, gates, reverse, wanted)

# cuDNN goes back through time from the gates that forward left in `reserve`.
- name: _recurrence_with_cudnn
  outputs: output, hy, cy
  data, weights, hx, cx: >
    _recurrence_with_cudnn_backward(grads[0], grads[1], grads[2], data, batch_sizes, weights, hx,
    cx, output, reserve, kind, has_biases, bidirectional, wanted)
