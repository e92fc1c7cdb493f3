"""The checks of `intentd doctor`."""
