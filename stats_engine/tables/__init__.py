"""The one reader behind HTTP, the command line and the library."""
