"""Writes the C++ that follows from `native_functions.yaml` and `derivatives.yaml`.

`schema`, `operators` and `derivatives` read the two files into frozen dataclasses, `cpp` says how
those are spelled in C++, and each module of `emit` writes one group of files.
"""
