"""The reference answer of an exercise of any kind."""

from autograder.exercises import Exercise


def right_answer(exercise):
    if isinstance(exercise, Exercise):
        return exercise.function()
    names = {}
    exec(f"import numpy as np\n{exercise.source()}", names)
    return names[exercise.name]
