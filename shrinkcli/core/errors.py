"""What an exact solver raises in place of an inexact answer."""


class ConvergenceError(ArithmeticError):
    """A solver stopped before its optimality conditions held."""
