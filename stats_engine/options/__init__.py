"""Each option, defined once for HTTP, the command line and the library.

Nothing here imports a numerical library, so a client can check options without loading one.
"""
