"""The names that scripts import from the launcher of PyTorch. A job's size is fixed here."""
