# The operators of ATen/native/foreach are all composites, whose parts give their gradients.
