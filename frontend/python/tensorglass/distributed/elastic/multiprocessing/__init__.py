"""The errors of `torchrun`."""
