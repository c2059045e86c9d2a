"""What the jobs return. Nothing here imports a numerical library until a method needs one."""
