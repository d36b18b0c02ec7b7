"""The DataLoader's machinery. Scripts import `collate` and `worker` by these paths."""
