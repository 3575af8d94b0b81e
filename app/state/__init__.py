"""What the window shows. It knows no Qt."""
