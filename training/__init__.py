"""Scripts that rebuild the weights shipped with plaudit."""
