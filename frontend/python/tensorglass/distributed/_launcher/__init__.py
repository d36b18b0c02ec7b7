"""The parts of `torchrun`: the machines meet, and each supervises its own ranks."""
