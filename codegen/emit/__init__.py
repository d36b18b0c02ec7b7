"""Each module has a `files` function that returns the text of some generated files, by path."""
