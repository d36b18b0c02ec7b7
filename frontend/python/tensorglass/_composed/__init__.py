"""Functions of `torch` that are no operators here, but a few lines of Python over others.

Autograd and the trace see those others. They are not in C++.
"""
