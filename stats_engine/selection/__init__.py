"""The engines that choose among models."""
