"""Where `fully_shard` was before PyTorch 2.6. Libraries still import it from here."""
