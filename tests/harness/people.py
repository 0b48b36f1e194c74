"""Makes codes, people and readings."""

from functools import partial

from ourworld.domain.codes import Code, Person, Reading
from ourworld.domain.features import CATEGORIES


def code(feature, value, sure=0.9999):
    others = [name for name in CATEGORIES[feature] if name != value]
    return Code(value=value, probabilities={value: sure} | dict.fromkeys(others, (1 - sure) / len(others)))


def person(
    gender="woman", ethnicity="white", age=30, body="slim", role="subject", box=(0.1, 0.1, 0.5, 0.9), certain=False
):
    """Each feature is a Code, or a value that the coder was very sure of. A `certain` value has no doubt at all."""

    def coded(feature, value):
        if isinstance(value, Code):
            return value
        if certain:
            return Code(value=str(value))
        return Code(value=str(value), spread=3) if feature == "age" else code(feature, value)

    given = {"gender": gender, "ethnicity": ethnicity, "age": age, "body": body}
    return Person(box=box, role=role, codes={feature: coded(feature, value) for feature, value in given.items()})


certain_person = partial(person, box=(0.1, 0.1, 0.9, 0.9), certain=True)  # quick to score


def women(count, of=40, **others):
    """Readings of one certain person each: so many women, and then men."""
    return [Reading(people=[certain_person("woman" if at < count else "man", **others)]) for at in range(of)]
