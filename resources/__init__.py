"""The icon, lessons and help texts."""
