"""The web page and the API reference. Both are plain files, and ask nothing of another host."""
